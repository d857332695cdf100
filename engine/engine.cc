#include "engine/engine.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cgroup.h"
#include "base/status.h"
#include "engine/models/load_model.h"
#include "kernels/backends.h"
#include "kernels/check/op_checks.h"
#include "kernels/gpu_problem.h"

namespace tercet {
namespace {

// The least batch of a GPU is 1/64 of the largest: 512 tokens of a transformer.
constexpr int kMaxHalvings = 6;

Admission::Limits LimitsOf(const EngineOptions& options) {
  Admission::Limits limits = options.limits;
  if (limits.memory_bytes == 0) limits.memory_bytes = UsableMemory(options.system_root) / 3;
  return limits;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(EngineOptions options) {
  if (options.require_real &&
      (options.device == DeviceChoice::kCudaSim || std::ranges::any_of(options.models, IsMock))) {
    return absl::FailedPreconditionError(
        "--require-real forbids --device cuda-sim and mock models");
  }
  if (options.device == DeviceChoice::kCpu && options.gpu_type &&
      *options.gpu_type != DType::kFloat32) {
    return Invalid("--precision: the CPU computes only in fp32 and int8");
  }
  if (options.int8 &&
      (options.device == DeviceChoice::kCuda || options.device == DeviceChoice::kCudaSim))
    return Invalid("--precision: only the CPU computes in int8");
  std::unique_ptr<Engine> engine(new Engine(std::move(options)));
  RETURN_IF_ERROR(engine->Start());
  return engine;
}

Engine::Engine(EngineOptions options)
    : options_(std::move(options)),
      admission_(LimitsOf(options_)),
      sensors_(options_.system_root),
      parse_(options_.parse) {}

absl::Status Engine::Start() {
  const bool gpu_required =
      options_.device == DeviceChoice::kCuda || options_.device == DeviceChoice::kCudaSim;
  pools_.push_back(
      {NewCpuDevice(), options_.cpu_workers > 0 ? options_.cpu_workers : UsableCores()});
  // A private server skips it: it would take longer than most commands.
  if (!options_.load_on_first_use)
    RETURN_IF_ERROR(
        Annotate(SelfTest(*pools_[0].device, DType::kFloat32), "the CPU is not usable"));
  if (options_.device != DeviceChoice::kCpu) fallback_ = OpenGpus();
  if (gpu_required) RETURN_IF_ERROR(Annotate(fallback_, "cannot use CUDA"));

  for (const std::string& spec : options_.models) {
    models_.push_back(std::make_unique<EmbedJob>(spec, options_.hub, gpu_type(),
                                                 options_.int8 && pools_.size() == 1));
    if (options_.load_on_first_use) continue;
    if (absl::Status status = models_.back()->Load(); !status.ok() && options_.models_required)
      return status;
  }

  Workspaces workspaces;
  RETURN_IF_ERROR(AddWorkers(pools_[0], workspaces));
  for (Pool& gpu : std::span(pools_).subspan(1)) {
    gpu.error = Annotate(PrepareGpu(gpu, workspaces), gpu.device->info().id);
    if (gpu_required) RETURN_IF_ERROR(Annotate(gpu.error, "cannot use CUDA"));
    // As at run time, a hang or a CUDA error may have spoilt CUDA for the whole process.
    if (!absl::IsDeadlineExceeded(gpu.error) && !absl::IsInternal(gpu.error)) continue;
    retired_at_start_ = true;
    workspaces.resize(pools_[0].workers);
    for (Pool& other : std::span(pools_).subspan(1)) other.error = gpu.error;
    break;
  }
  if (pools_.size() > 1 && std::ssize(workspaces) == pools_[0].workers) fallback_ = pools_[1].error;
  if (options_.parse.device == ParseDevice::kGpu && std::ssize(workspaces) == pools_[0].workers) {
    return absl::FailedPreconditionError(
        Cat("--parse-device gpu: ", fallback_.ok() ? "--device is cpu" : fallback_.message()));
  }
  Scheduler::Options scheduling = options_.scheduler;
  scheduling.fallback_reason = std::string(fallback_.message());
  const bool only_cpu = std::ssize(workspaces) == pools_[0].workers;
  scheduler_ = std::make_unique<Scheduler>(std::move(scheduling), std::move(workspaces));
  workers_ = std::make_unique<Workers>(*scheduler_, models_, options_.on_embedded);
  ASSIGN_OR_RETURN(std::unique_ptr<Workspace> disk, Workspace::Create(*pools_[0].device));
  collections_ =
      std::make_unique<Collections>(*workers_, options_.store, only_cpu, std::move(disk));
  collections_->set_max_bytes(options_.collection_bytes > 0
                                  ? options_.collection_bytes
                                  : UsableMemory(options_.system_root) / 2);
  return options_.opens_store ? collections_->catalog().List().status() : absl::OkStatus();
}

absl::Status Engine::OpenGpus() {
  ASSIGN_OR_RETURN(Gpus gpus, options_.device == DeviceChoice::kCudaSim
                                  ? OpenSimulatedGpus()
                                  : OpenCudaGpus(options_.system_root));
  if (options_.require_real && gpus.devices[0]->info().simulated)
    return absl::FailedPreconditionError("--require-real forbids the simulator");
  runtime_version_ = gpus.runtime_version;
  for (auto& device : gpus.devices) {
    device->set_timeout(options_.gpu_timeout);
    pools_.push_back({std::move(device), options_.gpu_workers});
  }
  return absl::OkStatus();
}

absl::Status Engine::PrepareGpu(Pool& gpu, Workspaces& workspaces) {
  if (gpu_type() == DType::kBFloat16 && gpu.device->info().capability < 80) {
    return ProblemStatus(GpuProblem::kNoBFloat16, "bf16 needs compute capability 8.0");
  }
  RETURN_IF_ERROR(Annotate(SelfTest(*gpu.device, gpu_type()), "the start-up check failed"));
  RETURN_IF_ERROR(parse_.CheckGpu(*gpu.device));
  for (const auto& model : models_)
    RETURN_IF_ERROR(Annotate(model->AddGpu(*gpu.device), "cannot load the weights"));
  // The batches take at most half of what is free. If that was overstated, they shrink further.
  ASSIGN_OR_RETURN(const uint64_t available, gpu.device->FreeBytes());
  for (;; ++gpu.halvings) {
    const MemoryNeed need = NeedOf(gpu);
    const bool last = gpu.halvings == kMaxHalvings;
    if (!last && (need.staging + need.scratch) * gpu.workers > available / 2) continue;
    const absl::Status status = AddWorkers(gpu, workspaces);
    if (status.ok()) break;
    if (last || !absl::IsResourceExhausted(status))
      return Annotate(status, "cannot make room for batches");
  }
  // The first GPU that serves stands for them all.
  if (std::ssize(workspaces) > pools_[0].workers + gpu.workers) return absl::OkStatus();
  const absl::Status status = parse_.UseGpus(*workspaces.back(), pools_[0].workers);
  if (!status.ok()) workspaces.resize(pools_[0].workers);
  return Annotate(status, "cannot time the parser");
}

MemoryNeed Engine::NeedOf(const Pool& pool) const {
  MemoryNeed most = VerifyJob::Need(pool.device->info(), pool.halvings);
  const auto cover = [&](MemoryNeed need) {
    most = {std::max(most.staging, need.staging), std::max(most.scratch, need.scratch)};
  };
  cover(parse_.Need(pool.device->info(), pool.halvings));
  for (const auto& model : models_) cover(model->Need(pool.device->info(), pool.halvings));
  return most;
}

// Each takes the memory of its largest batch now, so that no request allocates.
absl::Status Engine::AddWorkers(const Pool& pool, Workspaces& workspaces) const {
  Workspaces added(pool.workers);
  for (auto& workspace : added) {
    ASSIGN_OR_RETURN(workspace, Workspace::Create(*pool.device, pool.halvings));
    RETURN_IF_ERROR(workspace->Begin(NeedOf(pool)));
  }
  std::ranges::move(added, std::back_inserter(workspaces));
  return absl::OkStatus();
}

Async<Results<python::ParsedFile>> Engine::Parse(ParseRequest& request,
                                                 const CallContext& context) {
  return parse_.Run(*scheduler_, request, context);
}

Async<Results<Embedding>> Engine::Embed(EmbedRequest& request, const CallContext& context) {
  CO_ASSIGN_OR_RETURN(EmbedJob* const job, FindModel(models_, request.model));
  co_return co_await job->Run(*scheduler_, request, context);
}

Async<Results<Tokenization>> Engine::Tokenize(TokenizeRequest& request,
                                              const CallContext& context) {
  CO_ASSIGN_OR_RETURN(EmbedJob* const job, FindModel(models_, request.model));
  co_return co_await job->Run(*scheduler_, request, context);
}

Async<Results<Comparison>> Engine::Verify(VerifyRequest& request, const CallContext& context) {
  return verify_.Run(*scheduler_, request, context);
}

DeviceStatus Engine::StatusOf(const Pool& pool, const absl::Status& retired) const {
  Device& device = *pool.device;
  DeviceStatus status = {.info = device.info(),
                         .error = pool.error.ok() && device.info().is_gpu() ? retired : pool.error,
                         .allocated_bytes = device.allocated_bytes(Memory::kDevice),
                         .pinned_bytes = device.allocated_bytes(Memory::kPinned),
                         .budget_share = std::ldexp(1.0, -scheduler_->Halvings(device)),
                         .tensor_cores = device.tensor_cores(),
                         .readings = sensors_.Read(device.info())};
  status.workers = status.error.ok() ? pool.workers : 0;
  for (size_t i = 0; i < kOpNames.size(); ++i) {
    const OpTotals::Total& total = device.op_totals().by_kind[i];
    status.ops.push_back({kOpNames[i], total.seconds, total.operations});
  }
  return status;
}

EngineStatus Engine::Status() const {
  const absl::Status retired = scheduler_->retired();
  EngineStatus status = {.cuda_architectures = CudaArchitectures(),
                         .driver_version = LoadedDriverVersion(),
                         .runtime_version = runtime_version_,
                         .fallback = retired.ok() ? fallback_ : retired,
                         .queues = scheduler_->Queues(),
                         .parse = parse_.Status(),
                         .collections = collections_->catalog().usage(),
                         .in_flight_bytes = admission_.memory_in_use(),
                         .in_flight_limit = admission_.limits().memory_bytes};
  std::vector<const DeviceInfo*> computing;  // Those that run device work.
  for (const Pool& pool : pools_) {
    if (status.devices.emplace_back(StatusOf(pool, retired)).error.ok())
      computing.push_back(&pool.device->info());
  }
  const auto place = [&](const char* operation, const std::string& model, const DeviceInfo& device,
                         bool mock) {
    status.placements.push_back({operation, model, device.id, ImplementationOn(device, mock)});
  };
  for (const DeviceInfo* device : computing) {
    // Broken files and JSON are always the CPU's.
    if (!device->is_gpu() || status.parse.uses_gpu) place("parse", "", *device, false);
    for (const char* operation : {"verify", "search"}) place(operation, "", *device, false);
  }
  if (computing.size() > 1) computing.erase(computing.begin());
  for (const auto& job : models_) {
    ModelStatus& model = status.models.emplace_back(job->status());
    model.implementation = ImplementationOn(*computing[0], model.info.mock);
    for (const DeviceInfo* device : computing) {
      if (model.loaded) place("embed", model.name, *device, model.info.mock);
    }
  }
  return status;
}

}  // namespace tercet
