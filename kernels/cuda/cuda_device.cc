// A GPU as a Device.

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "base/status.h"
#include "kernels/cuda/ops.h"
#include "kernels/gpu_problem.h"

namespace tercet::cuda {

absl::Status ToStatus(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return absl::OkStatus();
  const std::string message = Cat(what, ": ", cudaGetErrorString(error));
  switch (error) {
    case cudaErrorMemoryAllocation:
      cudaGetLastError();  // This error is not sticky, so clear it.
      return absl::ResourceExhaustedError(message);
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion: return ProblemStatus(GpuProblem::kOldDriver, message);
    case cudaErrorDevicesUnavailable: return ProblemStatus(GpuProblem::kDeviceBusy, message);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return ProblemStatus(GpuProblem::kNoMatchingCode, message);
    default: return absl::InternalError(message);
  }
}

absl::Status ToStatus(cublasStatus_t error, const char* what) {
  if (error == CUBLAS_STATUS_SUCCESS) return absl::OkStatus();
  return {error == CUBLAS_STATUS_ALLOC_FAILED ? absl::StatusCode::kResourceExhausted
                                              : absl::StatusCode::kInternal,
          Cat(what, ": ", cublasGetStatusString(error))};
}

namespace {

// The size that NVIDIA recommends for Hopper. Given a workspace, cuBLAS allocates nothing.
constexpr size_t kBlasWorkspaceBytes = size_t{32} << 20;

constexpr BatchSizes kGpuBatchSizes = {
    .transformer_tokens = 32768,
    .rows_in_cache = SIZE_MAX,
    .pooled_tokens = 1 << 19,
    .compared_bytes = 32 << 20,
    .parsed_bytes = 8 << 20,  // All that one stream keeps in flight.
    .screened_multiplications = uint64_t{1} << 37,
};

// Once a stream has hung, nothing is freed or allocated: its work may still touch
// its buffers, and those calls would wait for it for ever.
std::atomic<bool> hung = false;

void Run(const Copy& op, Context& context) {
  const cudaMemcpyKind kind =
      op.direction == Copy::kUpload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  context.Check(cudaMemcpyAsync(op.to, op.from, op.bytes, kind, context.stream), "cudaMemcpyAsync");
}

class CudaStream : public Stream {
 public:
  CudaStream(Device& device, int ordinal, Buffer workspace)
      : device_(device), ordinal_(ordinal), workspace_(std::move(workspace)) {}
  ~CudaStream() override {
    if (hung) return;
    cudaSetDevice(ordinal_);
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
    if (context_.blas != nullptr) cublasDestroy(context_.blas);
    if (context_.stream != nullptr) cudaStreamDestroy(context_.stream);
  }

  absl::Status Open() {
    RETURN_IF_ERROR(ToStatus(cudaStreamCreateWithFlags(&context_.stream, cudaStreamNonBlocking),
                             "cudaStreamCreate"));
    RETURN_IF_ERROR(ToStatus(cublasCreate(&context_.blas), "cublasCreate"));
    // Without this mode, cuBLAS could keep a split product's partial sums in half precision.
    RETURN_IF_ERROR(
        ToStatus(cublasSetMathMode(context_.blas, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                 "cublasSetMathMode"));
    // Set the stream first, since that resets the workspace.
    RETURN_IF_ERROR(ToStatus(cublasSetStream(context_.blas, context_.stream), "cublasSetStream"));
    return ToStatus(cublasSetWorkspace(context_.blas, workspace_.get(), kBlasWorkspaceBytes),
                    "cublasSetWorkspace");
  }

  void Enqueue(const Op& op) override {
    // The current device belongs to the thread, and a stream may change threads.
    context_.Check(cudaSetDevice(ordinal_), "cudaSetDevice");
    if (!context_.status.ok()) return;
    context_.tensor_cores = device_.tensor_cores();
    if (enqueued_.empty()) RecordEvent();
    std::visit([this](const auto& one) { Run(one, context_); }, op);
    enqueued_.push_back(op);
    RecordEvent();
  }

  // Polls, since no CUDA wait takes a deadline. It does not sleep at first, so that short batches
  // return quickly.
  absl::Status Finish(Clock::time_point deadline) override {
    const Clock::time_point eager_until = Clock::now() + std::chrono::microseconds(200);
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(context_.stream)) == cudaErrorNotReady) {
      const Clock::time_point now = Clock::now();
      if (now >= deadline) {
        hung = true;
        return absl::DeadlineExceededError("a CUDA stream hung");
      }
      if (now < eager_until) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
    // The stream's own failure outranks a lack of memory, which could be retried.
    if (state != cudaSuccess) context_.status = ToStatus(state, "a CUDA stream failed");
    for (size_t i = 0; i < enqueued_.size() && context_.status.ok(); ++i) {
      float milliseconds = 0;
      context_.Check(cudaEventElapsedTime(&milliseconds, events_[i], events_[i + 1]),
                     "cudaEventElapsedTime");
      device_.op_totals().Add(enqueued_[i], milliseconds / 1e3);
    }
    enqueued_.clear();
    return std::exchange(context_.status, {});
  }

 private:
  // Records the event that follows the ops so far. Events are kept for later batches.
  void RecordEvent() {
    if (events_.size() <= enqueued_.size()) {
      cudaEvent_t event = nullptr;
      context_.Check(cudaEventCreate(&event), "cudaEventCreate");
      if (event == nullptr) return;
      events_.push_back(event);
    }
    if (context_.status.ok())
      context_.Check(cudaEventRecord(events_[enqueued_.size()], context_.stream),
                     "cudaEventRecord");
  }

  Device& device_;
  const int ordinal_;
  Buffer workspace_;
  Context context_;
  std::vector<Op> enqueued_;
  std::vector<cudaEvent_t> events_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(int ordinal, DeviceInfo info) : ordinal_(ordinal), info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }

  absl::StatusOr<uint64_t> FreeBytes() override {
    RETURN_IF_ERROR(Select());
    size_t available = 0;
    size_t total = 0;
    RETURN_IF_ERROR(ToStatus(cudaMemGetInfo(&available, &total), "cudaMemGetInfo"));
    return available;
  }

  absl::StatusOr<std::unique_ptr<Stream>> NewStream() override {
    ASSIGN_OR_RETURN(Buffer workspace, Allocate(Memory::kDevice, kBlasWorkspaceBytes));
    auto stream = std::make_unique<CudaStream>(*this, ordinal_, std::move(workspace));
    RETURN_IF_ERROR(stream->Open());
    return stream;
  }

  absl::StatusOr<StagingBuffer> AllocateStaging(size_t bytes) override {
    StagingBuffer staging;
    ASSIGN_OR_RETURN(staging.host, Allocate(Memory::kPinned, bytes));
    ASSIGN_OR_RETURN(staging.mirror, Allocate(Memory::kDevice, bytes));
    return staging;
  }

 private:
  absl::Status Select() const {
    return hung ? absl::InternalError("a CUDA stream has hung")
                : ToStatus(cudaSetDevice(ordinal_), "cudaSetDevice");
  }

  absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) override {
    RETURN_IF_ERROR(Select());
    void* data = nullptr;
    RETURN_IF_ERROR(
        memory == Memory::kPinned
            ? ToStatus(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "cudaHostAlloc")
            : ToStatus(cudaMalloc(&data, bytes), "cudaMalloc"));
    return static_cast<std::byte*>(data);
  }

  void Release(Memory memory, std::byte* data) override {
    if (!Select().ok()) return;
    if (memory == Memory::kPinned) {
      cudaFreeHost(data);
    } else {
      cudaFree(data);
    }
  }

  const int ordinal_;
  const DeviceInfo info_;
};

absl::StatusOr<Gpus> Open() {
  int count = 0;
  RETURN_IF_ERROR(ToStatus(cudaGetDeviceCount(&count), "cudaGetDeviceCount"));
  Gpus gpus;
  cudaRuntimeGetVersion(&gpus.runtime_version);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties = {};
    RETURN_IF_ERROR(
        ToStatus(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties"));
    char bus[32] = "";
    cudaDeviceGetPCIBusId(bus, sizeof(bus), ordinal);  // If this fails, only the sensors are lost.
    gpus.devices.push_back(std::make_unique<CudaDevice>(
        ordinal, DeviceInfo{.id = Cat("cuda:", ordinal),
                            .name = properties.name,
                            .simulated = TERCET_SIMULATED != 0,
                            .total_memory_bytes = properties.totalGlobalMem,
                            .capability = 10 * properties.major + properties.minor,
                            .bus_id = bus,
                            .half_precision = true,
                            .batch = kGpuBatchSizes}));
  }
  return gpus;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void TercetOpenGpus(absl::StatusOr<Gpus>* gpus) {
  *gpus = Open();
}

}  // namespace tercet::cuda
