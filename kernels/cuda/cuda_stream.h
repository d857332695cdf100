// A pair of CUDA streams, for bulk and for interactive work, as a Stream.

#ifndef TERCET_KERNELS_CUDA_CUDA_STREAM_H_
#define TERCET_KERNELS_CUDA_CUDA_STREAM_H_

#include <atomic>
#include <memory>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet::cuda {

// Once any stream has hung, nothing is destroyed or freed that would wait for every device.
inline std::atomic<bool> any_stream_hung = false;

// What the streams of one device share with it.
struct DeviceState {
  int ordinal;
  std::atomic<bool> hung = false;
  // How many streams are interactive now. It is in mapped memory, so that kernels can read it.
  int* interactive_on_host = nullptr;
  const int* interactive_on_device = nullptr;
};

absl::StatusOr<std::unique_ptr<Stream>> NewCudaStream(Device& device, DeviceState& state);

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_CUDA_STREAM_H_
