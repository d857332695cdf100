// The Parse job.

#ifndef TERCET_ENGINE_PYTHON_PARSE_JOB_H_
#define TERCET_ENGINE_PYTHON_PARSE_JOB_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/python/parser.h"
#include "engine/runtime/execution.h"
#include "engine/runtime/scheduler.h"

namespace tercet {

struct ParseRequest {
  struct File {
    std::string bytes;
    python::Format format = python::Format::kPython;
  };
  std::vector<File> files;
  python::Options options;
};

enum class ParseDevice : uint8_t { kAuto, kCpu, kGpu };

struct ParseSettings {
  ParseDevice device = ParseDevice::kAuto;
  size_t crossover_bytes = 0;  // The waiting bytes from which a GPU is used; 0 to measure it.
  bool check_trees = false;    // Check every tree, even if its request does not ask.
  python::Limits limits;
};

struct ParseStatus {
  bool uses_gpu;
  std::optional<size_t> crossover_bytes;  // Set with kAuto, if the GPU is ever the faster.
  // How many files left a GPU for the CPU, for each Handoff from kError on.
  std::array<uint64_t, 3> handoffs;
};

// A call goes to a GPU if enough source is waiting. What the GPU cannot finish goes to the CPU
// pool.
class ParseJob {
 public:
  explicit ParseJob(ParseSettings settings);
  ~ParseJob();

  // The memory for the largest batch on `device`.
  MemoryNeed Need(const DeviceInfo& device, int halvings) const;

  // Checks that the workspace's GPU parses correctly, and times it. If that fails, the job is
  // disabled on that GPU, which is an error only with ParseDevice::kGpu. Call it before any
  // request.
  absl::Status AddGpu(Workspace& workspace, int cpu_workers);

  // Uses up the request.
  Async<Results<python::ParsedFile>> Run(Scheduler& scheduler, ParseRequest& request,
                                         const CallContext& context);
  // Whether a lone file of this size is parsed at once, and never waits in a queue.
  static bool RunsInline(size_t bytes);
  ParseStatus Status() const;

 private:
  class Lanes;

  absl::Status TryGpu(Workspace& workspace, int cpu_workers);

  const ParseSettings settings_;
  const std::unique_ptr<Lanes> lanes_;
  std::optional<size_t> crossover_bytes_;
  bool has_gpu_ = false;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_PYTHON_PARSE_JOB_H_
