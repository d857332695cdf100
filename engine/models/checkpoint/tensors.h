// Named weights, read as floats.

#ifndef TERCET_ENGINE_MODELS_CHECKPOINT_TENSORS_H_
#define TERCET_ENGINE_MODELS_CHECKPOINT_TENSORS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

using Shape = std::vector<int64_t>;

class Tensors {
 public:
  virtual ~Tensors() = default;

  virtual std::vector<std::string> Names() const = 0;
  // Null if there is no such tensor.
  virtual const Shape* ShapeOf(const std::string& name) const = 0;
  // Fails unless the tensor has this shape and is finite. `out` has room for it.
  virtual absl::Status Read(const std::string& name, const Shape& shape, float* out) const = 0;
};

// Opens safetensors files, or a .npy file, whose one tensor is named "array". It checks the whole
// headers, so a damaged file is refused at once.
absl::StatusOr<std::unique_ptr<Tensors>> OpenTensors(const std::vector<std::string>& paths);

// Gives any tensor that is asked for, with values seeded by its name.
std::unique_ptr<Tensors> MockTensors();

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_CHECKPOINT_TENSORS_H_
