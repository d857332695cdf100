// A GPU as a Device.

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "base/status.h"
#include "kernels/cuda/ops.h"

namespace tercet::cuda {

absl::Status ToStatus(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return absl::OkStatus();
  return {error == cudaErrorMemoryAllocation ? absl::StatusCode::kResourceExhausted
                                             : absl::StatusCode::kInternal,
          Cat(what, ": ", cudaGetErrorString(error))};
}

absl::Status ToStatus(cublasStatus_t error, const char* what) {
  if (error == CUBLAS_STATUS_SUCCESS) return absl::OkStatus();
  return {error == CUBLAS_STATUS_ALLOC_FAILED ? absl::StatusCode::kResourceExhausted
                                              : absl::StatusCode::kInternal,
          Cat(what, ": ", cublasGetStatusString(error))};
}

namespace {

// What NVIDIA recommends for Hopper. With its own workspace cuBLAS allocates nothing.
constexpr size_t kBlasWorkspaceBytes = size_t{32} << 20;

void Run(const Copy& op, Context& context) {
  const cudaMemcpyKind kind =
      op.direction == Copy::kUpload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  context.Check(cudaMemcpyAsync(op.to, op.from, op.bytes, kind, context.stream), "cudaMemcpyAsync");
}

class CudaStream : public Stream {
 public:
  CudaStream(int ordinal, Buffer workspace) : ordinal_(ordinal), workspace_(std::move(workspace)) {}
  ~CudaStream() override {
    cudaSetDevice(ordinal_);
    if (context_.blas != nullptr) cublasDestroy(context_.blas);
    if (context_.stream != nullptr) cudaStreamDestroy(context_.stream);
  }

  absl::Status Open() {
    RETURN_IF_ERROR(ToStatus(cudaStreamCreateWithFlags(&context_.stream, cudaStreamNonBlocking),
                             "cudaStreamCreate"));
    RETURN_IF_ERROR(ToStatus(cublasCreate(&context_.blas), "cublasCreate"));
    // In this order: setting the stream resets the workspace.
    RETURN_IF_ERROR(ToStatus(cublasSetStream(context_.blas, context_.stream), "cublasSetStream"));
    return ToStatus(cublasSetWorkspace(context_.blas, workspace_.get(), kBlasWorkspaceBytes),
                    "cublasSetWorkspace");
  }

  void Enqueue(const Op& op) override {
    // The current device belongs to the thread, and a stream may change threads.
    context_.Check(cudaSetDevice(ordinal_), "cudaSetDevice");
    if (context_.status.ok()) std::visit([this](const auto& one) { Run(one, context_); }, op);
  }

  // Polls, since no CUDA wait takes a deadline: eagerly at first, for short batches.
  absl::Status Finish(Clock::time_point deadline) override {
    const Clock::time_point eager_until = Clock::now() + std::chrono::microseconds(200);
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(context_.stream)) == cudaErrorNotReady) {
      const Clock::time_point now = Clock::now();
      if (now >= deadline)
        return absl::DeadlineExceededError("the CUDA stream did not finish in time");
      now < eager_until ? std::this_thread::yield()
                        : std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    context_.Check(state, "a CUDA stream failed");
    return std::exchange(context_.status, {});
  }

 private:
  const int ordinal_;
  Buffer workspace_;
  Context context_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(int ordinal, const cudaDeviceProp& properties)
      : ordinal_(ordinal),
        info_{.id = Cat("cuda:", ordinal),
              .name = properties.name,
              .simulated = TERCET_SIMULATED != 0,
              .total_memory_bytes = properties.totalGlobalMem} {}

  const DeviceInfo& info() const override { return info_; }

  absl::StatusOr<std::unique_ptr<Stream>> NewStream() override {
    ASSIGN_OR_RETURN(Buffer workspace, Allocate(Memory::kDevice, kBlasWorkspaceBytes));
    auto stream = std::make_unique<CudaStream>(ordinal_, std::move(workspace));
    RETURN_IF_ERROR(stream->Open());
    return stream;
  }

 private:
  absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) override {
    RETURN_IF_ERROR(ToStatus(cudaSetDevice(ordinal_), "cudaSetDevice"));
    void* data = nullptr;
    RETURN_IF_ERROR(
        memory == Memory::kPinned
            ? ToStatus(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "cudaHostAlloc")
            : ToStatus(cudaMalloc(&data, bytes), "cudaMalloc"));
    return static_cast<std::byte*>(data);
  }

  void Release(Memory memory, std::byte* data) override {
    cudaSetDevice(ordinal_);
    memory == Memory::kPinned ? cudaFreeHost(data) : cudaFree(data);
  }

  const int ordinal_;
  const DeviceInfo info_;
};

absl::StatusOr<std::unique_ptr<Device>> Open(int ordinal) {
  RETURN_IF_ERROR(ToStatus(cudaSetDevice(ordinal), "cannot use the GPU"));
  cudaDeviceProp properties = {};
  RETURN_IF_ERROR(
      ToStatus(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties"));
  return std::make_unique<CudaDevice>(ordinal, properties);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void TercetOpenDevice(
    int ordinal, absl::StatusOr<std::unique_ptr<Device>>* device) {
  *device = Open(ordinal);
}

}  // namespace tercet::cuda
