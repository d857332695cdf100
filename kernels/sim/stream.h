// Simulated streams, and the errors that they share. A stream's work waits until the
// host asks for it, so a host that reads a result too soon gets wrong data.

#ifndef TERCET_KERNELS_SIM_STREAM_H_
#define TERCET_KERNELS_SIM_STREAM_H_

#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

struct CUstream_st {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  int device = 0;
  int priority = 0;  // Lower goes first.
  bool hung = false;
  uint64_t issued = 0;  // How many pieces of work were ever enqueued.
  std::atomic<uint64_t> done = 0;
  // For each other stream, how many of its pieces this stream's next work waits for.
  std::map<const CUstream_st*, uint64_t> awaited;
  std::mutex mutex;  // Held while its work runs.
  std::deque<std::function<void()>> pending;
};

namespace tercet::sim {

int CurrentDevice();
bool AnyStreamHung();
void FinishAllStreams();

// Returns `error`, and has cudaGetErrorString give `why` for it on this thread.
cudaError_t Refuse(cudaError_t error, const char* why);
// From now on every call on the current device fails.
void SetStickyError(cudaError_t error, const char* why);
cudaError_t StickyError();

// Whether work may be put on `stream` now.
cudaError_t CheckStream(cudaStream_t stream);
void Enqueue(cudaStream_t stream, std::function<void()> work);

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_STREAM_H_
