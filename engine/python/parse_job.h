// The Parse job.

#ifndef TERCET_ENGINE_PYTHON_PARSE_JOB_H_
#define TERCET_ENGINE_PYTHON_PARSE_JOB_H_

#include <string>
#include <vector>

#include "engine/execution.h"
#include "engine/python/parser.h"
#include "engine/scheduler/scheduler.h"

namespace tercet {

struct ParseRequest {
  std::vector<std::string> sources;  // Each file's bytes.
  python::Outputs outputs;
};

class ParseJob : private Lane {
 public:
  ParseJob() : Lane({.operation = "parse"}) {}

  void Submit(Scheduler& scheduler, ParseRequest request, CallOptions options,
              Done<python::ParsedFile> done);

 private:
  // About a millisecond of work.
  uint64_t Budget(const DeviceInfo& /*device*/) const override { return 512 << 10; }
  absl::Status Run(std::span<Item> batch, Workspace& workspace) override;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_PYTHON_PARSE_JOB_H_
