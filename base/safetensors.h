// Reads the header of a safetensors file.

#ifndef TERCET_BASE_SAFETENSORS_H_
#define TERCET_BASE_SAFETENSORS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace tercet {

struct SafetensorsEntry {
  std::string name;
  std::string dtype;  // As the file spells it.
  int type = 0;       // A value of tercet.v1.DataType, or 0 if the type is not supported.
  size_t width = 0;   // The bytes of one element.
  std::vector<int64_t> shape;
  uint64_t count = 1;
  uint64_t bytes = 0;
  uint64_t offset = 0;  // Where its data begins in the file.
};

// Checks that each tensor's data lies within the file and, if its type is known, fits its shape.
absl::StatusOr<std::vector<SafetensorsEntry>> ReadSafetensorsHeader(const File& file);

}  // namespace tercet

#endif  // TERCET_BASE_SAFETENSORS_H_
