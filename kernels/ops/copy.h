// Moves bytes between pinned host memory and the device.

#ifndef TERCET_KERNELS_OPS_COPY_H_
#define TERCET_KERNELS_OPS_COPY_H_

#include <cstddef>
#include <cstdint>

namespace tercet {

struct Copy {
  enum Direction : uint8_t { kUpload, kDownload };
  Direction direction;
  const void* from;  // Must not change until the stream has finished.
  void* to;          // May equal `from` on a device that shares the host's memory.
  size_t bytes;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_COPY_H_
