#include "kernels/check/op_bench.h"

#include <cmath>
#include <utility>

#include "base/status.h"

namespace tercet {

OpBench::OpBench(Device& device, DType type) : device_(device), type_(type) {
  absl::StatusOr<std::unique_ptr<Stream>> stream = device.NewStream();
  status_ = stream.status();
  if (stream.ok()) stream_ = *std::move(stream);
}

std::vector<float> OpBench::Random(size_t count, float scale, float centre) {
  // The values are scaled afterwards, since `scale` may be 0 and a deviation may not.
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values)
    value = static_cast<float>(RoundTo(type_, normal(random_) * scale + centre));
  return values;
}

std::byte* OpBench::Allocate(Memory memory, size_t bytes) {
  absl::StatusOr<Buffer> buffer = status_.ok() ? device_.Allocate(memory, bytes) : status_;
  status_ = buffer.status();
  return buffer.ok() ? buffers_.emplace_back(*std::move(buffer)).get() : nullptr;
}

void* OpBench::UploadBytes(const void* data, size_t bytes) {
  std::byte* pinned = Allocate(Memory::kPinned, bytes);
  std::byte* remote = Allocate(Memory::kDevice, bytes);
  if (!status_.ok()) return nullptr;
  std::memcpy(pinned, data, bytes);
  stream_->Enqueue(Copy{Copy::kUpload, pinned, remote, bytes});
  return remote;
}

void* OpBench::UploadTyped(const std::vector<float>& values) {
  std::vector<std::byte> typed(values.size() * SizeOf(type_));
  ConvertFloats(values.data(), values.size(), type_, typed.data());
  return Upload(typed);
}

absl::Status OpBench::Finish() {
  if (status_.ok()) status_ = stream_->Finish(Clock::now() + device_.timeout());
  return status_;
}

absl::StatusOr<std::vector<std::byte>> OpBench::Run(const Op& op, const void* result,
                                                    size_t bytes) {
  std::byte* pinned = Allocate(Memory::kPinned, bytes);
  RETURN_IF_ERROR(status_);
  stream_->Enqueue(op);
  stream_->Enqueue(Copy{Copy::kDownload, result, pinned, bytes});
  RETURN_IF_ERROR(Finish());
  std::vector<std::byte> copy(pinned, pinned + bytes);
  buffers_.clear();
  return copy;
}

absl::Status OpBench::Expect(const Op& op, const void* result, DType type,
                             const std::vector<double>& expected, double tolerance) {
  ASSIGN_OR_RETURN(const std::vector<std::byte> actual,
                   Run(op, result, expected.size() * SizeOf(type)));
  tolerance += std::ldexp(1.0, -FractionBits(type));
  for (size_t i = 0; i < expected.size(); ++i) {
    const double value = LoadScalar(actual.data(), type, i).value;
    // A NaN fails, since it is near nothing.
    if (!(std::abs(value - expected[i]) <= tolerance * (1 + std::abs(expected[i])))) {
      return absl::DataLossError(Cat(kOpNames[op.index()], " in ", NameOf(type_), " gave ", value,
                                     " for ", expected[i], " at element ", i));
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet
