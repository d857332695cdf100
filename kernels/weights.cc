#include "kernels/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "kernels/cpu/panels.h"

namespace tercet {

size_t Weights::Array::host_bytes() const {
  return matrix ? cpu::PanelShape{inner, columns, matrix_type}.bytes() : columns * sizeof(float);
}

Weights::Id Weights::AddFloats(size_t count, bool stays_float) {
  arrays_.push_back({1, count, /*matrix=*/false, DType::kFloat32, stays_float});
  return arrays_.size() - 1;
}

Weights::Id Weights::AddMatrix(size_t inner, size_t columns, DType matrix_type, bool stays_float) {
  arrays_.push_back({inner, columns, /*matrix=*/true, matrix_type, stays_float});
  return arrays_.size() - 1;
}

absl::Status Weights::Allocate() {
  size_t bytes = 0;
  for (const Array& array : arrays_) bytes += AlignUp(array.host_bytes(), kBufferAlignment);
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED)
    return absl::ResourceExhaustedError(Cat("cannot allocate ", bytes, " bytes for the weights"));
  // Each batch reads the whole block, which would miss the TLB on small pages.
  madvise(data, bytes, MADV_HUGEPAGE);
  block_ =
      Buffer(static_cast<std::byte*>(data), [bytes](std::byte* freed) { munmap(freed, bytes); });
  for (std::byte* at = block_.get(); const Array& array : arrays_)
    host_.push_back(std::exchange(at, at + AlignUp(array.host_bytes(), kBufferAlignment)));
  return absl::OkStatus();
}

void Weights::SetColumns(Id matrix, size_t first, size_t count, const float* values) {
  const Array& array = arrays_[matrix];
  cpu::PackColumns({array.inner, array.columns, array.matrix_type}, first, count, values,
                   host_[matrix]);
}

absl::Status Weights::CopyTo(Device& gpu, DType type) {
  return (copies_[&gpu] = Upload(gpu, type)).status();
}

absl::StatusOr<Weights::DeviceCopy> Weights::Upload(Device& gpu, DType type) {
  constexpr size_t kChunk = size_t{1} << 20;
  const auto type_of = [&](const Array& array) {
    return array.stays_float ? DType::kFloat32 : type;
  };
  std::vector<size_t> offsets = {0};
  for (const Array& array : arrays_) {
    const size_t bytes = array.inner * array.columns * SizeOf(type_of(array));
    offsets.push_back(offsets.back() + AlignUp(bytes, kBufferAlignment));
  }
  DeviceCopy copy;
  ASSIGN_OR_RETURN(copy.block, gpu.Allocate(Memory::kDevice, offsets.back()));
  ASSIGN_OR_RETURN(const Buffer pinned, gpu.Allocate(Memory::kPinned, kChunk * sizeof(float)));
  ASSIGN_OR_RETURN(const std::unique_ptr<Stream> stream, gpu.NewStream());
  std::vector<float> unpacked(kChunk);
  for (Id id = 0; id < arrays_.size(); ++id) {
    const Array& array = arrays_[id];
    const size_t total = array.inner * array.columns;
    const size_t size = SizeOf(type_of(array));
    std::byte* const remote = copy.block.get() + offsets[id];
    copy.arrays.push_back(remote);
    for (size_t done = 0; done < total; done += kChunk) {
      const size_t count = std::min(kChunk, total - done);
      for (size_t i = 0; i < count && array.matrix; ++i)
        unpacked[i] =
            cpu::Unpacked({array.inner, array.columns, DType::kFloat32}, floats(id), done + i);
      ConvertFloats(array.matrix ? unpacked.data() : floats(id) + done, count, type_of(array),
                    pinned.get());
      stream->Enqueue(Copy{Copy::kUpload, pinned.get(), remote + done * size, count * size});
      RETURN_IF_ERROR(stream->Finish(Clock::now() + gpu.timeout()));
    }
  }
  return copy;
}

absl::Status Weights::StatusOn(const Device& device) const {
  const auto found = copies_.find(&device);
  return found != copies_.end() ? found->second.status() : absl::OkStatus();
}

const std::vector<void*>& Weights::On(const Device& device) const {
  return device.MapHostMemory(block_.get()) != nullptr ? host_ : copies_.at(&device)->arrays;
}

size_t WeightPacker::size() const {
  if (layout_ == WeightLayout::kDense) return inner_ * columns_;
  return cpu::PanelShape{inner_, columns_, DType::kFloat32}.bytes() / sizeof(float);
}

void WeightPacker::SetColumn(size_t column, const float* values, float* packed) const {
  if (layout_ == WeightLayout::kDense) {
    std::copy_n(values, inner_, packed + column * inner_);
  } else {
    cpu::PackColumns({inner_, columns_, DType::kFloat32}, column, 1, values, packed);
  }
}

}  // namespace tercet
