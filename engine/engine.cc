#include "engine/engine.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/scheduler/cpu_count.h"
#include "kernels/backends.h"
#include "kernels/cpu/cpu_device.h"

namespace tercet {

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(EngineOptions options) {
  std::unique_ptr<Engine> engine(new Engine);
  RETURN_IF_ERROR(engine->OpenDevices(options));
  RETURN_IF_ERROR(engine->LoadModels(options));
  RETURN_IF_ERROR(engine->StartWorkers(std::move(options.scheduler)));
  return engine;
}

absl::Status Engine::OpenDevices(const EngineOptions& options) {
  pools_.push_back({NewCpuDevice(), options.cpu_workers > 0 ? options.cpu_workers : UsableCores()});
  if (options.device == DeviceChoice::kCpu) return absl::OkStatus();
  absl::StatusOr<std::unique_ptr<Device>> gpu =
      options.device == DeviceChoice::kCudaSim ? OpenSimulatedDevice() : OpenCudaDevice();
  if (gpu.ok()) {
    pools_.push_back({*std::move(gpu), options.gpu_workers});
  } else if (options.device == DeviceChoice::kAuto) {
    fallback_ = gpu.status();
  } else {
    return Annotate(gpu.status(), "cannot use CUDA");
  }
  return absl::OkStatus();
}

absl::Status Engine::LoadModels(const EngineOptions& options) {
  for (const std::string& spec : options.models) {
    models_.push_back(
        std::make_unique<EmbedJob>(spec, options.hub, std::vector{pools_.back().device.get()}));
    if (options.load_on_first_use) continue;
    if (absl::Status status = models_.back()->Load(); !status.ok() && options.models_required)
      return status;
  }
  return absl::OkStatus();
}

absl::Status Engine::StartWorkers(Scheduler::Options options) {
  std::vector<std::unique_ptr<Workspace>> workspaces;
  for (const Pool& pool : pools_) {
    for (int i = 0; i < pool.workers; ++i) {
      ASSIGN_OR_RETURN(workspaces.emplace_back(), Workspace::Create(*pool.device));
      if (&pool != &pools_.back()) continue;
      // Take the memory of the largest batch now, so that no request allocates.
      RETURN_IF_ERROR(workspaces.back()->Begin(VerifyJob::Need(pool.device->info())));
      for (const auto& model : models_) {
        if (model->status().loaded)
          RETURN_IF_ERROR(workspaces.back()->Begin(model->Need(pool.device->info())));
      }
    }
  }
  options.fallback_reason = std::string(fallback_.message());
  scheduler_ = std::make_unique<Scheduler>(std::move(options), std::move(workspaces));
  return absl::OkStatus();
}

void Engine::Parse(ParseRequest request, CallOptions options, Done<python::ParsedFile> done) {
  parse_.Submit(*scheduler_, std::move(request), std::move(options), std::move(done));
}

void Engine::Embed(EmbedRequest request, CallOptions options, Done<Embedding> done) {
  if (models_.empty())
    return done(
        absl::FailedPreconditionError("the server has no model: it was started with --model none"));
  for (const auto& model : models_) {
    if (request.model.empty() || model->IsCalled(request.model)) {
      return model->Submit(*scheduler_, std::move(request), std::move(options), std::move(done));
    }
  }
  const auto name = [](std::string* out, const auto& model) { out->append(model->status().name); };
  done(absl::NotFoundError(Cat("options.model: '", Utf8Prefix(request.model, 200),
                               "' is not served; the server has ",
                               absl::StrJoin(models_, ", ", name))));
}

void Engine::Verify(VerifyRequest request, CallOptions options, Done<Comparison> done) {
  verify_.Submit(*scheduler_, std::move(request), std::move(options), std::move(done));
}

EngineStatus Engine::Status() const {
  EngineStatus status;
  for (const auto& [device, workers] : pools_) {
    status.devices.push_back({device->info(), workers, device->allocated_bytes(Memory::kDevice),
                              device->allocated_bytes(Memory::kPinned)});
  }
  if (!fallback_.ok()) {
    status.fallback_label = FallbackLabel(fallback_);
    status.fallback_reason = std::string(fallback_.message());
  }
  const auto place = [&](const char* operation, const std::string& model, const Pool& pool,
                         bool mock) {
    status.placements.push_back(
        {operation, model, pool.device->info().id, ImplementationOn(pool.device->info(), mock)});
  };
  place("parse", "", pools_.front(), false);
  for (const auto& job : models_) {
    const ModelStatus& model = status.models.emplace_back(job->status());
    if (model.loaded) place("embed", model.name, pools_.back(), model.info.mock);
  }
  for (const Pool& pool : pools_) place("verify", "", pool, false);  // JSON is always the CPU's.
  status.queues = scheduler_->Queues();
  return status;
}

}  // namespace tercet
