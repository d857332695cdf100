#include "engine/models/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/status.h"

namespace tercet {

size_t Weights::Add(size_t count) {
  return std::exchange(count_, AlignUp(count_ + count, kBufferAlignment / sizeof(float)));
}

absl::Status Weights::Allocate() {
  // Matrix products walk down columns, which misses the TLB on small pages.
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t bytes = AlignUp(count_ * sizeof(float), kHugePage);
  host_ = {static_cast<float*>(std::aligned_alloc(kHugePage, bytes)), std::free};
  if (host_ == nullptr)
    return absl::ResourceExhaustedError(Cat("cannot allocate ", bytes, " bytes for the weights"));
  madvise(host_.get(), bytes, MADV_HUGEPAGE);
  return absl::OkStatus();
}

absl::Status Weights::CopyTo(Device& device) {
  if (device.info().shares_host_memory) return absl::OkStatus();
  constexpr size_t kChunk = size_t{8} << 20;
  const size_t bytes = count_ * sizeof(float);
  ASSIGN_OR_RETURN(Buffer copy, device.Allocate(Memory::kDevice, bytes));
  ASSIGN_OR_RETURN(const Buffer pinned, device.Allocate(Memory::kPinned, kChunk));
  ASSIGN_OR_RETURN(const std::unique_ptr<Stream> stream, device.NewStream());
  for (size_t done = 0; done < bytes; done += kChunk) {
    const size_t size = std::min(kChunk, bytes - done);
    std::memcpy(pinned.get(), host_.get() + done / sizeof(float), size);
    stream->Enqueue(Copy{Copy::kUpload, pinned.get(), copy.get() + done, size});
    RETURN_IF_ERROR(stream->Finish(Clock::time_point::max()));
  }
  copies_[&device] = std::move(copy);
  return absl::OkStatus();
}

const float* Weights::On(const Device& device) const {
  return device.info().shares_host_memory
             ? host_.get()
             : reinterpret_cast<const float*>(copies_.at(&device).get());
}

}  // namespace tercet
