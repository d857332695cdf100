#include "server/doctor.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "base/status.h"
#include "kernels/backends.h"
#include "kernels/gpu_problem.h"
#include "server/services/status.h"

namespace tercet {
namespace {

void Say(const std::string& line) { std::puts(line.c_str()); }

bool IsRealGpu(const DeviceStatus& device) {
  return device.error.ok() && device.info.is_gpu() && !device.info.simulated;
}

void PrintText(const EngineStatus& status, const std::vector<absl::Status>& problems) {
  Say(status.cuda_architectures.empty() ? "Build: without CUDA"
                                        : "Build: with CUDA, for " + status.cuda_architectures);
  if (status.driver_version > 0)
    Say("Driver: for CUDA up to " + CudaVersionText(status.driver_version));
  if (status.runtime_version > 0) Say("Runtime: CUDA " + CudaVersionText(status.runtime_version));
  for (const DeviceStatus& device : status.devices) {
    const std::string memory = device.info.total_memory_bytes > 0
                                   ? Cat(", ", device.info.total_memory_bytes >> 20, " MiB")
                                   : "";
    Say(Cat("Device ", device.info.id, ": ", device.info.name, memory,
            device.error.ok() ? ": passed its checks" : ": not usable",
            device.tensor_cores ? "" : ", but without tensor cores"));
  }
  for (const absl::Status& problem : problems) {
    Say(Cat("Problem (", Diagnose(problem).label, "): ", problem.message()));
    Say(Cat("  Fix: ", Diagnose(problem).fix));
  }
}

}  // namespace

void RunDoctor(Flags flags) {
  const bool simulate = flags.engine.device == DeviceChoice::kCudaSim;
  if (!simulate) flags.engine.device = DeviceChoice::kAuto;
  // As large as the default model, with nothing to download.
  if (!flags.engine.models_required) flags.engine.models = {"mock:minilm"};
  flags.engine.require_real = false;
  const auto engine = Engine::Create(flags.engine);
  if (!engine.ok()) {
    std::fprintf(stderr, "tercet: %s\n", std::string(engine.status().message()).c_str());
    std::_Exit(2);
  }
  const EngineStatus status = (*engine)->Status();
  std::vector<absl::Status> problems;
  for (const DeviceStatus& device : status.devices) {
    if (!device.error.ok()) problems.push_back(device.error);
  }
  if (problems.empty() && !status.fallback.ok()) problems.push_back(status.fallback);
  const bool has_gpu = std::ranges::any_of(status.devices, IsRealGpu);
  if (flags.doctor == "json") {
    std::vector<std::string> list;
    list.reserve(problems.size());
    for (const absl::Status& problem : problems) {
      const Diagnosis diagnosis = Diagnose(problem);
      list.push_back(JsonObject()
                         .Add("problem", diagnosis.label)
                         .Add("reason", ToStd(problem.message()))
                         .Add("fix", diagnosis.fix)
                         .Finish());
    }
    Say(JsonObject()
            .Add("gpu", has_gpu)
            .AddArray("problems", list)
            .AddRaw("status", StatusJson(**engine))
            .Finish());
  } else {
    PrintText(status, problems);
    Say(has_gpu ? "Tercet can use a real GPU here." : "Tercet has no real GPU here.");
  }
  // Tidying up could wait for ever on a GPU that has hung.
  std::fflush(stdout);
  std::_Exit(flags.require_gpu && (!has_gpu || !problems.empty()) ? 1 : 0);
}

}  // namespace tercet
