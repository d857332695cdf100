// A model's weights as one block, on the host and on each device that runs it.

#ifndef TERCET_ENGINE_MODELS_CHECKPOINT_WEIGHTS_H_
#define TERCET_ENGINE_MODELS_CHECKPOINT_WEIGHTS_H_

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "kernels/cpu/panels.h"
#include "kernels/device.h"

namespace tercet {

class Weights {
 public:
  using Id = size_t;  // Of an array.

  // Each plans an array. On a GPU it takes the model's type, unless it `stays_float`.
  Id AddFloats(size_t count, bool stays_float = false);
  Id AddMatrix(const cpu::PanelShape& shape, bool stays_float = false);
  // Allocates what was planned, as zeros.
  absl::Status Allocate();

  float* floats(Id id) { return static_cast<float*>(host_[id]); }
  // `values` is [count, inner].
  void SetColumns(Id matrix, size_t first, size_t count, const float* values);

  // Call it for each GPU before any worker calls On. No matrix may be int8.
  absl::Status CopyTo(Device& gpu, DType type);
  // The arrays' addresses, by Id.
  const std::vector<void*>& On(const Device& device) const;

 private:
  struct Array {
    size_t host_bytes() const { return matrix ? shape.bytes() : shape.columns * sizeof(float); }

    cpu::PanelShape shape;
    bool matrix;
    bool stays_float;
  };
  struct DeviceCopy {
    Buffer block;
    std::vector<void*> arrays;
  };

  std::vector<Array> arrays_;
  Buffer block_;
  std::vector<void*> host_;
  std::map<const Device*, DeviceCopy> copies_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_CHECKPOINT_WEIGHTS_H_
