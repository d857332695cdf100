// A GPU as a Device.

#include <memory>
#include <mutex>
#include <utility>

#include "base/status.h"
#include "kernels/cuda/cuda_stream.h"
#include "kernels/cuda/ops.h"

namespace tercet::cuda {
namespace {

constexpr BatchSizes kGpuBatchSizes = {
    .transformer_tokens = 32768,
    .rows_in_cache = SIZE_MAX,
    .pooled_tokens = 1 << 19,
    .compared_bytes = 32 << 20,
    .parsed_bytes = 8 << 20,  // All that one stream keeps in flight.
    .screened_multiplications = uint64_t{1} << 37,
};

class CudaDevice : public Device {
 public:
  CudaDevice(int ordinal, DeviceInfo info) : state_{ordinal}, info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }

  absl::StatusOr<uint64_t> FreeBytes() override {
    RETURN_IF_ERROR(Select());
    size_t available = 0;
    size_t total = 0;
    RETURN_IF_ERROR(ToStatus(cudaMemGetInfo(&available, &total), "cudaMemGetInfo"));
    return available;
  }

  absl::StatusOr<std::unique_ptr<Stream>> NewStream() override {
    RETURN_IF_ERROR(Select());
    return NewCudaStream(*this, state_);
  }

  void ReleaseParserStacks() override {
    if (Select().ok()) cudaDeviceSetLimit(cudaLimitStackSize, first_stack_limit_);
  }

  absl::StatusOr<StagingBuffer> AllocateStaging(size_t bytes) override {
    StagingBuffer staging;
    ASSIGN_OR_RETURN(staging.host, Allocate(Memory::kPinned, bytes));
    ASSIGN_OR_RETURN(staging.mirror, Allocate(Memory::kDevice, bytes));
    return staging;
  }

 private:
  absl::Status Select() {
    if (state_.hung) return absl::InternalError("a CUDA stream has hung");
    RETURN_IF_ERROR(ToStatus(cudaSetDevice(state_.ordinal), "cudaSetDevice"));
    std::call_once(started_, [this] { start_status_ = Start(); });
    return start_status_;
  }

  // It waits for the first use, so that a bad GPU fails alone and not when all are listed. What it
  // takes is kept until the process ends.
  absl::Status Start() {
    Context first;
    first.Check(cudaDeviceGetLimit(&first_stack_limit_, cudaLimitStackSize), "cudaDeviceGetLimit");
    int has_pools = 0;
    first.Check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, state_.ordinal),
                "cudaDeviceGetAttribute");
    if (has_pools != 0)
      first.Check(cudaStreamCreateWithFlags(&allocations_, cudaStreamNonBlocking),
                  "cudaStreamCreate");
    RETURN_IF_ERROR(first.status);
    void* on_host = nullptr;
    void* on_device = nullptr;
    RETURN_IF_ERROR(
        ToStatus(cudaHostAlloc(&on_host, sizeof(int), cudaHostAllocMapped), "cudaHostAlloc"));
    first.Check(cudaHostGetDevicePointer(&on_device, on_host, 0), "cudaHostGetDevicePointer");
    state_.interactive_on_host = new (on_host) int(0);
    state_.interactive_on_device = static_cast<const int*>(on_device);
    return first.status;
  }

  absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) override {
    RETURN_IF_ERROR(Select());
    void* data = nullptr;
    if (memory == Memory::kPinned) {
      RETURN_IF_ERROR(
          ToStatus(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "cudaHostAlloc"));
    } else if (allocations_ == nullptr) {
      RETURN_IF_ERROR(ToStatus(cudaMalloc(&data, bytes), "cudaMalloc"));
    } else {
      RETURN_IF_ERROR(ToStatus(cudaMallocAsync(&data, bytes, allocations_), "cudaMallocAsync"));
      RETURN_IF_ERROR(ToStatus(cudaStreamSynchronize(allocations_), "cudaStreamSynchronize"));
    }
    return static_cast<std::byte*>(data);
  }

  // A hung stream's work may still touch its buffers. And cudaFree and cudaFreeHost wait for the
  // work of other streams, which cudaFreeAsync does not.
  void Release(Memory memory, std::byte* data) override {
    if (!Select().ok()) return;
    if (memory == Memory::kDevice && allocations_ != nullptr) {
      cudaFreeAsync(data, allocations_);
      cudaStreamSynchronize(allocations_);  // The pool then gives the memory back.
    } else if (!any_stream_hung) {
      memory == Memory::kPinned ? cudaFreeHost(data) : cudaFree(data);
    }
  }

  DeviceState state_;
  const DeviceInfo info_;
  std::once_flag started_;
  absl::Status start_status_;
  size_t first_stack_limit_ = 0;
  cudaStream_t allocations_ = nullptr;  // Null if the device has no memory pools, as some vGPUs.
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
