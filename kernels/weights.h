// The right-hand sides of matrix products, in the layout that each device needs.

#ifndef TERCET_KERNELS_WEIGHTS_H_
#define TERCET_KERNELS_WEIGHTS_H_

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

// A model's weights, as one block of memory on the host and one on each device that needs a copy.
// Add the arrays, call Allocate, fill them, and call CopyTo for each GPU. After that it is
// thread-safe.
class Weights {
 public:
  using Id = size_t;  // Identifies an array.

  // A GPU's copy of an array is converted to the model's type, unless the array `stays_float`.
  Id AddFloats(size_t count, bool stays_float = false);
  Id AddMatrix(size_t inner, size_t columns, DType matrix_type, bool stays_float = false);
  // Allocates every array that was added, filled with zeros.
  absl::Status Allocate();

  float* floats(Id id) { return static_cast<float*>(host_[id]); }
  // Sets `count` columns from `first` on. `values` is [count, inner], as PyTorch stores it.
  void SetColumns(Id matrix, size_t first, size_t count, const float* values);

  // Every matrix must be float32.
  absl::Status CopyTo(Device& gpu, DType type);
  // The error, if CopyTo failed for this device.
  absl::Status StatusOn(const Device& device) const;
  // The arrays' addresses on the device, indexed by Id. StatusOn must be OK.
  const std::vector<void*>& On(const Device& device) const;

 private:
  struct Array {
    size_t host_bytes() const;

    size_t inner;
    size_t columns;
    bool matrix;
    DType matrix_type;
    bool stays_float;
  };
  struct DeviceCopy {
    Buffer block;
    std::vector<void*> arrays;
  };

  absl::StatusOr<DeviceCopy> Upload(Device& gpu, DType type);

  std::vector<Array> arrays_;
  Buffer block_;
  std::vector<void*> host_;
  std::map<const Device*, absl::StatusOr<DeviceCopy>> copies_;
};

// Writes the float32 weights of a single MatMul, column by column, into the caller's memory.
class WeightPacker {
 public:
  WeightPacker(const DeviceInfo& device, size_t inner, size_t columns)
      : layout_(device.weight_layout), inner_(inner), columns_(columns) {}

  // How many floats the packed weights take.
  size_t size() const;
  // The value to give MatMul::transposed.
  bool transposed() const { return layout_ == WeightLayout::kDense; }

  // `values` has `inner` floats. `packed` has size() floats, and starts as zeros.
  void SetColumn(size_t column, const float* values, float* packed) const;

 private:
  WeightLayout layout_;
  size_t inner_;
  size_t columns_;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_WEIGHTS_H_
