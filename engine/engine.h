// The three jobs behind one interface, in plain C++. It knows no gRPC, protobuf or Prometheus.

#ifndef TERCET_ENGINE_ENGINE_H_
#define TERCET_ENGINE_ENGINE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/execution.h"
#include "engine/models/embed_job.h"
#include "engine/python/parse_job.h"
#include "engine/scheduler/scheduler.h"
#include "engine/verify/verify_job.h"

namespace tercet {

enum class DeviceChoice : uint8_t { kAuto, kCpu, kCuda, kCudaSim };

struct EngineOptions {
  DeviceChoice device = DeviceChoice::kAuto;
  int cpu_workers = 0;  // 0 for one on each usable core.
  int gpu_workers = 2;  // Two overlap copies with compute.
  // The first is the default. With `models_required`, one that cannot be loaded
  // fails Create; otherwise Embed reports it.
  std::vector<std::string> models;
  bool models_required = true;
  bool load_on_first_use = false;
  HubOptions hub;
  Scheduler::Options scheduler;
};

struct DeviceStatus {
  DeviceInfo info;
  int workers;
  uint64_t allocated_bytes;
  uint64_t pinned_bytes;
};

// Where one kind of work would run now.
struct Placement {
  std::string operation;
  std::string model;
  std::string device;
  Implementation implementation;
};

struct EngineStatus {
  std::vector<DeviceStatus> devices;
  std::string fallback_label;  // Both are empty unless `auto` had to settle for the CPU.
  std::string fallback_reason;
  std::vector<ModelStatus> models;
  std::vector<Placement> placements;
  std::vector<Scheduler::QueueStatus> queues;
};

// Thread-safe. No method but Create and the destructor waits for work.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Create(EngineOptions options);

  void Parse(ParseRequest request, CallOptions options, Done<python::ParsedFile> done);
  void Embed(EmbedRequest request, CallOptions options, Done<Embedding> done);
  void Verify(VerifyRequest request, CallOptions options, Done<Comparison> done);

  EngineStatus Status() const;

 private:
  struct Pool {
    std::unique_ptr<Device> device;
    int workers;
  };

  Engine() = default;
  absl::Status OpenDevices(const EngineOptions& options);
  absl::Status LoadModels(const EngineOptions& options);
  absl::Status StartWorkers(Scheduler::Options options);

  std::vector<Pool> pools_;  // The CPU's comes first. The last one runs device work.
  absl::Status fallback_;
  ParseJob parse_;
  VerifyJob verify_;
  std::vector<std::unique_ptr<EmbedJob>> models_;
  std::unique_ptr<Scheduler> scheduler_;  // Last, so that it drains while the rest still lives.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_ENGINE_H_
