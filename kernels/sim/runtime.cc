// The simulator's devices, errors, streams, events and copies.

#include <cuda_runtime.h>

#include <chrono>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/sim/counts.h"
#include "kernels/sim/memory.h"
#include "kernels/sim/settings.h"
#include "kernels/sim/stream.h"

struct CUevent_st {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  cudaStream_t stream = nullptr;
  uint64_t position = 0;
  std::chrono::steady_clock::time_point time;
};

namespace tercet::sim {
namespace {

thread_local int current_device = 0;
thread_local const char* last_reason = "no error";
std::atomic<bool> any_hung = false;

constexpr int kMaxDevices = 64;
constexpr size_t kDefaultStackBytes = 1024;

struct SimulatedDevice {
  std::atomic<const char*> sticky_reason = nullptr;
  std::atomic<cudaError_t> sticky_error = cudaSuccess;
  // The limit is stored but not enforced, since a fiber's stack frames differ from a GPU's.
  std::atomic<size_t> stack_limit = kDefaultStackBytes;
} devices[kMaxDevices];

SimulatedDevice& Current() { return devices[current_device]; }

// Streams are never deleted, since allocations and events remember them.
std::mutex streams_mutex;
auto& streams = *new std::list<CUstream_st>;

// Runs the stream's pending work, up to `position`.
void Advance(CUstream_st& stream, uint64_t position = UINT64_MAX) {
  const std::lock_guard lock(stream.mutex);
  if (stream.pending.empty()) return;
  const DeviceAccess access;
  const int own = std::exchange(current_device, stream.device);
  for (; !stream.pending.empty() && stream.done < position;
       stream.pending.pop_front(), ++stream.done) {
    if (Current().sticky_error == cudaSuccess) stream.pending.front()();
  }
  current_device = own;
}

size_t Fingerprint(const void* data, size_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
}

}  // namespace

int CurrentDevice() { return current_device; }
bool AnyStreamHung() { return any_hung; }

cudaError_t Refuse(cudaError_t error, const char* why) {
  last_reason = why;
  return error;
}

void SetStickyError(cudaError_t error, const char* why) {
  Current().sticky_reason = why;
  Current().sticky_error = error;
}

cudaError_t StickyError() {
  const cudaError_t error = Current().sticky_error;
  return error == cudaSuccess ? cudaSuccess : Refuse(error, Current().sticky_reason);
}

cudaError_t CheckStream(cudaStream_t stream) {
  if (stream == nullptr)
    return Refuse(cudaErrorInvalidResourceHandle, "the default stream would stall every worker");
  if (stream->device != current_device)
    return Refuse(cudaErrorInvalidResourceHandle, "the stream is not the current device's");
  return StickyError();
}

void Enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(stream->mutex);
  ++stream->issued;
  stream->pending.push_back(std::move(work));
}

void FinishAllStreams() {
  const std::lock_guard lock(streams_mutex);
  for (CUstream_st& stream : streams) Advance(stream);
}

}  // namespace tercet::sim

namespace sim = tercet::sim;

const char* cudaGetErrorString(cudaError_t /*error*/) { return sim::last_reason; }
cudaError_t cudaGetLastError() { return sim::StickyError(); }

cudaError_t cudaDeviceReset() {
  sim::FinishAllStreams();
  sim::Current().sticky_error = cudaSuccess;
  return cudaSuccess;
}

// The simulator is no version of CUDA, and sits on no bus.
cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = 0;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetPCIBusId(char* /*id*/, int /*size*/, int /*device*/) {
  return cudaErrorInvalidDevice;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (sim::FaultIs("old_driver"))
    return sim::Refuse(cudaErrorInsufficientDriver, "the driver is older than the runtime");
  *count = sim::DeviceCount();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= sim::DeviceCount() || device >= sim::kMaxDevices)
    return sim::Refuse(cudaErrorInvalidDevice, "there is no such device");
  sim::current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit /*limit*/) {
  *value = sim::Current().stack_limit;
  return sim::StickyError();
}

cudaError_t cudaDeviceSetLimit(cudaLimit /*limit*/, size_t value) {
  sim::Current().stack_limit = value;
  return sim::StickyError();
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  *value = sim::FaultIs("no_pools") ? 0 : 1;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 0;
  *highest = -5;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"Tercet CUDA simulator", sim::DeviceMemoryBytes(), sim::Capability() / 10,
                 sim::Capability() % 10};
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/, int priority) {
  if (sim::FaultIs("busy")) return sim::Refuse(cudaErrorDevicesUnavailable, "the device is busy");
  const std::lock_guard lock(sim::streams_mutex);
  *stream = &sim::streams.emplace_back();
  (*stream)->device = sim::current_device;
  (*stream)->priority = priority;
  return sim::StickyError();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  sim::Advance(*stream);
  if (sim::Current().stack_limit > sim::kDefaultStackBytes) sim::Count("waits with large stacks");
  sim::CountWait();
  return sim::StickyError();
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  if (stream->hung || sim::FaultIs("hang")) {
    sim::any_hung = stream->hung = true;
    return cudaErrorNotReady;
  }
  if (sim::FaultIs("crash"))
    sim::SetStickyError(cudaErrorIllegalAddress, "an illegal memory access was injected");
  return cudaStreamSynchronize(stream);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (event->stream != nullptr) sim::Advance(*event->stream, event->position);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (const cudaError_t error = sim::CheckStream(stream); error != cudaSuccess) return error;
  sim::Count("events");
  sim::Enqueue(stream, [event] { event->time = std::chrono::steady_clock::now(); });
  event->stream = stream;
  event->position = stream->issued;
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  for (cudaEvent_t event : {start, end}) {
    if (event->stream == nullptr)
      return sim::Refuse(cudaErrorInvalidResourceHandle, "an event was never recorded");
    if (event->stream->done < event->position)
      return sim::Refuse(cudaErrorNotReady, "an event has not happened yet");
  }
  *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event->stream == nullptr || event->stream == stream) return cudaSuccess;
  stream->awaited[event->stream] = event->position;
  sim::Enqueue(stream, [other = event->stream, position = event->position] {
    sim::Advance(*other, position);
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool upload = kind == cudaMemcpyHostToDevice;
  cudaError_t error = sim::CheckStream(stream);
  if (error == cudaSuccess)
    error = sim::UseDeviceMemory(upload ? to : from, bytes,
                                 upload ? sim::Access::kWrite : sim::Access::kRead, stream);
  if (error != cudaSuccess) return error;
  // Stricter than CUDA, which takes pageable memory too but then does not overlap the copy.
  if (!sim::IsPinnedMemory(upload ? from : to, bytes))
    return sim::Refuse(cudaErrorInvalidValue, "a copy's host memory is not pinned");
  sim::Count(upload ? "uploads" : "downloads");
  sim::Count(upload ? "bytes up" : "bytes down", bytes);
  const size_t before = upload ? sim::Fingerprint(from, bytes) : 0;
  sim::Enqueue(stream, [=] {
    if (upload && sim::Fingerprint(from, bytes) != before)
      sim::SetStickyError(cudaErrorLaunchFailure, "a pinned buffer changed before its copy ended");
    std::memcpy(to, from, bytes);
  });
  return cudaSuccess;
}
