#include "client/cli/npy.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tercet::cli {
namespace {

std::string FromFortranOrder(const std::string& data, const v1::Tensor& tensor, size_t width) {
  const int rank = tensor.shape_size();
  std::vector<size_t> strides(rank, width);
  for (int axis = 1; axis < rank; ++axis)
    strides[axis] = strides[axis - 1] * tensor.shape(axis - 1);
  std::string out(data.size(), '\0');
  std::vector<int64_t> index(rank);
  for (size_t to = 0, from = 0; to < out.size(); to += width) {
    std::memcpy(&out[to], &data[from], width);
    for (int axis = rank - 1; axis >= 0; --axis) {
      from += strides[axis];
      if (++index[axis] < tensor.shape(axis)) break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return out;
}

}  // namespace

absl::StatusOr<v1::Tensor> ReadNpy(std::string bytes) {
  ASSIGN_OR_RETURN(const NpyHeader header, ReadNpyHeader(bytes, bytes.size()));
  bytes.erase(0, header.data_offset);
  v1::Tensor tensor;
  tensor.set_dtype(static_cast<v1::DataType>(header.type));
  tensor.mutable_shape()->Add(header.shape.begin(), header.shape.end());
  for (size_t at = 0; header.big_endian && at < bytes.size(); at += header.width)
    std::reverse(&bytes[at], &bytes[at] + header.width);
  tensor.set_data(header.fortran_order ? FromFortranOrder(bytes, tensor, header.width)
                                       : std::move(bytes));
  return tensor;
}

}  // namespace tercet::cli
