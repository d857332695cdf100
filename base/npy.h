// Reads the header of NumPy's .npy format, versions 1 to 3.

#ifndef TERCET_BASE_NPY_H_
#define TERCET_BASE_NPY_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

inline bool IsNpy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

struct NpyHeader {
  int type;      // A value of tercet.v1.DataType.
  size_t width;  // The bytes of one element.
  bool big_endian;
  bool fortran_order;
  std::vector<int64_t> shape;
  size_t data_offset;
};

// `start` holds the first bytes of a file of `size` bytes. Fails unless the data exactly fills the
// rest of the file.
absl::StatusOr<NpyHeader> ReadNpyHeader(std::string_view start, uint64_t size);

}  // namespace tercet

#endif  // TERCET_BASE_NPY_H_
