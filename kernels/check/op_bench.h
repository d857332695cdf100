// Runs one op at a time on a device, with inputs from the host.

#ifndef TERCET_KERNELS_CHECK_OP_BENCH_H_
#define TERCET_KERNELS_CHECK_OP_BENCH_H_

#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

// After a failure its methods do nothing, and Run reports it.
class OpBench {
 public:
  // `type` is that of the ops' untyped arrays.
  OpBench(Device& device, DType type);

  DType type() const { return type_; }
  bool takes_panels() const { return device_.info().weight_layout == WeightLayout::kPanels; }

  // Seeded normal values, each of which the type holds exactly.
  std::vector<float> Random(size_t count, float scale = 1, float centre = 0);

  template <typename T>
  T* Upload(const std::vector<T>& values) {
    return static_cast<T*>(UploadBytes(values.data(), values.size() * sizeof(T)));
  }
  void* UploadTyped(const std::vector<float>& values);
  void* Output(size_t bytes) { return Allocate(Memory::kDevice, bytes); }

  // For the ops that come before the one whose result is checked.
  void Enqueue(const Op& op) {
    if (status_.ok()) stream_->Enqueue(op);
  }

  // Waits for the uploads and the ops, so that another stream may use the arrays.
  absl::Status Finish();

  // Runs `op`, returns `bytes` from `result`, and frees every array.
  absl::StatusOr<std::vector<std::byte>> Run(const Op& op, const void* result, size_t bytes);

  // Runs `op`, whose `result` has the given type. Returns DATA_LOSS unless each value is within
  // (tolerance + the type's rounding) * (1 + |expected|).
  absl::Status Expect(const Op& op, const void* result, DType type,
                      const std::vector<double>& expected, double tolerance);

 private:
  std::byte* Allocate(Memory memory, size_t bytes);
  void* UploadBytes(const void* data, size_t bytes);

  Device& device_;
  const DType type_;
  absl::Status status_;
  std::vector<Buffer> buffers_;
  std::unique_ptr<Stream> stream_;
  std::minstd_rand random_;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_CHECK_OP_BENCH_H_
