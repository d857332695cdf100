#include "client/lib/compare/slicer.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/status.h"

namespace tercet::compare {
namespace {

void ToLittleEndian(const NpyHeader& layout, std::string& data) {
  for (size_t at = 0; layout.big_endian && at < data.size(); at += layout.width)
    std::reverse(&data[at], &data[at] + layout.width);
}

// Counts `index` up within `extent`, the last axis fastest. Returns false when it has come round.
bool Increment(std::vector<int64_t>& index, const std::vector<int64_t>& extent) {
  for (size_t axis = index.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < extent[axis]) return true;
  }
  return false;
}

// Of a row-major array.
absl::Status ReadBox(const StoredArray& array, const std::vector<int64_t>& shape, const Box& box,
                     std::string& out) {
  const size_t width = array.layout.width;
  // The last axes that the box spans in full make one run with the axis before them.
  size_t outer = shape.size() - 1;
  size_t run = box.extent[outer] * width;
  while (outer > 0 && box.extent[outer] == shape[outer]) run *= box.extent[--outer];
  out.resize(box.count() * width);
  std::vector<int64_t> index(outer);
  char* next = out.data();
  do {
    uint64_t element = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      element = element * shape[axis] + box.origin[axis] + (axis < outer ? index[axis] : 0);
    RETURN_IF_ERROR(array.bytes->ReadAt(array.layout.data_offset + element * width,
                                        std::exchange(next, next + run), run));
  } while (Increment(index, box.extent));
  return absl::OkStatus();
}

std::string FromFortranOrder(const std::string& data, const std::vector<int64_t>& extent,
                             size_t width) {
  std::vector<size_t> strides(extent.size(), width);
  for (size_t axis = 1; axis < extent.size(); ++axis)
    strides[axis] = strides[axis - 1] * extent[axis - 1];
  std::string out(data.size(), '\0');
  std::vector<int64_t> index(extent.size());
  for (size_t to = 0, from = 0; to < out.size(); to += width) {
    std::memcpy(&out[to], &data[from], width);
    for (size_t axis = extent.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < extent[axis]) break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return out;
}

std::vector<int64_t> Reversed(const std::vector<int64_t>& values) {
  return {values.rbegin(), values.rend()};
}

}  // namespace

uint64_t Box::count() const {
  return std::accumulate(extent.begin(), extent.end(), uint64_t{1}, std::multiplies<uint64_t>());
}

std::vector<int64_t> Box::IndexOf(uint64_t at) const {
  std::vector<int64_t> index = origin;
  for (size_t axis = index.size(); axis-- > 0; at /= extent[axis])
    index[axis] += static_cast<int64_t>(at % extent[axis]);
  return index;
}

Slicer::Slicer(const StoredArray& expected, const StoredArray& actual, size_t slice_bytes,
               uint64_t tile_elements)
    : arrays_{&expected, &actual},
      shape_(expected.layout.shape),
      slice_elements_(slice_bytes / std::max(expected.layout.width, actual.layout.width)),
      box_{std::vector<int64_t>(shape_.size()), shape_} {
  tiled_ = shape_.size() > 1 && box_.count() > 0 &&
           (expected.layout.fortran_order || actual.layout.fortran_order);
  // Tiles that are long in every direction have long runs in both orders.
  while (tiled_ && box_.count() > tile_elements) {
    int64_t& longest = *std::ranges::max_element(box_.extent);
    longest -= longest / 2;
  }
  tile_shape_ = box_.extent;
}

Slicer::~Slicer() {
  for (const StoredArray* array : arrays_) array->bytes->Rest();
}

absl::Status Slicer::LoadTile() {
  for (side_ = 0; side_ < 2; ++side_) {
    const StoredArray& array = *arrays_[side_];
    std::string& tile = tiles_[side_];
    if (tile.empty() && tile_shape_ != shape_) RETURN_IF_ERROR(array.bytes->AllowSeeking());
    if (array.layout.fortran_order) {
      RETURN_IF_ERROR(
          ReadBox(array, Reversed(shape_), {Reversed(box_.origin), Reversed(box_.extent)}, tile));
      tile = FromFortranOrder(tile, box_.extent, array.layout.width);
    } else {
      RETURN_IF_ERROR(ReadBox(array, shape_, box_, tile));
    }
  }
  return absl::OkStatus();
}

void Slicer::Advance() {
  first_ = 0;
  done_ = true;
  for (size_t axis = shape_.size(); done_ && axis-- > 0;) {
    box_.origin[axis] += box_.extent[axis];
    done_ = box_.origin[axis] == shape_[axis];
    if (done_) box_.origin[axis] = 0;
    box_.extent[axis] = std::min(tile_shape_[axis], shape_[axis] - box_.origin[axis]);
  }
}

absl::StatusOr<Slice> Slicer::Next() {
  if (tiled_ && first_ == 0) RETURN_IF_ERROR(LoadTile());
  Slice slice = {box_, first_, std::min(slice_elements_, box_.count() - first_)};
  for (side_ = 0; side_ < 2; ++side_) {
    const StoredArray& array = *arrays_[side_];
    const size_t width = array.layout.width;
    std::string& data = slice.data[side_];
    if (tiled_) {
      data = tiles_[side_].substr(first_ * width, slice.count * width);
    } else {
      data.resize(slice.count * width);
      RETURN_IF_ERROR(
          array.bytes->ReadAt(array.layout.data_offset + first_ * width, data.data(), data.size()));
    }
    ToLittleEndian(array.layout, data);
  }
  first_ += slice.count;
  if (first_ == box_.count()) Advance();
  return slice;
}

}  // namespace tercet::compare
