#include "engine/models/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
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

absl::Status Weights::CopyTo(Device& gpu, DType type) {
  constexpr size_t kChunk = size_t{2} << 20;
  const size_t size = SizeOf(type);
  ASSIGN_OR_RETURN(Buffer copy, gpu.Allocate(Memory::kDevice, count_ * size));
  ASSIGN_OR_RETURN(const Buffer pinned, gpu.Allocate(Memory::kPinned, kChunk * size));
  ASSIGN_OR_RETURN(const std::unique_ptr<Stream> stream, gpu.NewStream());
  for (size_t done = 0; done < count_; done += kChunk) {
    const size_t count = std::min(kChunk, count_ - done);
    ConvertFloats(host_.get() + done, count, type, pinned.get());
    stream->Enqueue(Copy{Copy::kUpload, pinned.get(), copy.get() + done * size, count * size});
    RETURN_IF_ERROR(stream->Finish(Clock::now() + gpu.timeout()));
  }
  copies_[&gpu] = std::move(copy);
  return absl::OkStatus();
}

const std::byte* Weights::On(const Device& device) const {
  return device.info().shares_host_memory ? reinterpret_cast<const std::byte*>(host_.get())
                                          : copies_.at(&device).get();
}

}  // namespace tercet
