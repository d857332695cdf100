// Reads two arrays of one shape in step, a slice at a time, in bounded memory.

#ifndef TERCET_CLIENT_LIB_COMPARE_SLICER_H_
#define TERCET_CLIENT_LIB_COMPARE_SLICER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/lib/compare/arrays.h"

namespace tercet::compare {

// A block of an array.
struct Box {
  uint64_t count() const;
  // The array's index of the block's element `at`, in row-major order.
  std::vector<int64_t> IndexOf(uint64_t at) const;

  std::vector<int64_t> origin;
  std::vector<int64_t> extent;
};

struct Slice {
  Box box;
  uint64_t first = 0;  // Among the box's elements.
  uint64_t count = 0;
  std::string data[2];  // Of each array: row-major and little-endian.
};

class Slicer {
 public:
  // `tile_elements` bounds what is held while arrays in Fortran's order are turned around.
  Slicer(const StoredArray& expected, const StoredArray& actual, size_t slice_bytes = 480 << 10,
         uint64_t tile_elements = 1 << 21);
  ~Slicer();

  // An empty array has one empty slice.
  absl::StatusOr<Slice> Next();
  bool done() const { return done_; }
  // The array that the last error was of: 0 or 1.
  int side() const { return side_; }

 private:
  absl::Status LoadTile();
  void Advance();

  const StoredArray* const arrays_[2];
  const std::vector<int64_t>& shape_;
  const uint64_t slice_elements_;
  bool tiled_;
  std::vector<int64_t> tile_shape_;
  std::string tiles_[2];
  Box box_;
  uint64_t first_ = 0;
  bool done_ = false;
  int side_ = 0;
};

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_SLICER_H_
