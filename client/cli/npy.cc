#include "client/cli/npy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace tercet::cli {
namespace {

// What follows 'key': in the header, which is a Python dict.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos
             ? ""
             : ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(header.substr(colon + 1))));
}

absl::StatusOr<v1::DataType> ReadType(std::string_view descr) {
  constexpr std::string_view kCodes[] = {"",   "b1", "i1", "i2", "i4", "i8", "u1",
                                         "u2", "u4", "u8", "f2", "",   "f4", "f8"};
  if (descr.starts_with('['))
    return Invalid("arrays of records are not supported; save each field by itself");
  const std::string_view name =
      descr.empty() ? descr : descr.substr(1, descr.find(descr[0], 1) - 1);
  const auto* found =
      name.size() == 3 ? std::ranges::find(kCodes, name.substr(1)) : std::end(kCodes);
  if (found != std::end(kCodes)) return static_cast<v1::DataType>(found - kCodes);
  const char* hint = "only bool, integers, float16, float32 and float64 are";
  if (name.substr(std::min<size_t>(1, name.size())).starts_with('c'))
    hint = "save the real and imaginary parts as floats";
  if (name.ends_with("V2"))
    hint = "the format cannot say that it is bfloat16, so save it as float32";
  return Invalid("the dtype '", name.substr(0, 40), "' is not supported; ", hint);
}

absl::Status ReadShape(std::string_view text, v1::Tensor& tensor) {
  const size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos)
    return Invalid("the header has no shape");
  for (const absl::string_view part :
       absl::StrSplit(ToAbsl(text.substr(1, close - 1)), ',', absl::SkipWhitespace())) {
    int64_t size = 0;
    // Python 2 wrote long integers with an L.
    if (!absl::SimpleAtoi(absl::StripSuffix(part, "L"), &size) || size < 0)
      return Invalid("the header's shape is damaged");
    tensor.add_shape(size);
  }
  return absl::OkStatus();
}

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
  if (bytes.size() < 12) return Invalid("the file is cut short in its header");
  if (bytes[6] < 1 || bytes[6] > 3)
    return Invalid(".npy version ", static_cast<int>(bytes[6]), " is not supported");
  const size_t start = bytes[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, &bytes[8], start - 8);
  if (length > bytes.size() - start) return Invalid("the file is cut short in its header");
  const std::string header = bytes.substr(start, length);
  bytes.erase(0, start + length);

  v1::Tensor tensor;
  const std::string_view descr = ValueOf(header, "descr");
  ASSIGN_OR_RETURN(const v1::DataType type, ReadType(descr));
  tensor.set_dtype(type);
  RETURN_IF_ERROR(ReadShape(ValueOf(header, "shape"), tensor));
  const std::string_view fortran = ValueOf(header, "fortran_order");
  if (!fortran.starts_with("True") && !fortran.starts_with("False"))
    return Invalid("the header has no fortran_order");
  const size_t width = descr[3] - '0';
  size_t needed = width;
  for (const int64_t size : tensor.shape()) {
    if (__builtin_mul_overflow(needed, size, &needed))
      return Invalid("the header's shape is too large");
  }
  if (needed != bytes.size()) {
    return Invalid("the header calls for ", needed, " bytes of data, but the file has ",
                   bytes.size(),
                   needed > bytes.size() ? ": it is cut short" : ": does it hold several arrays?");
  }
  for (size_t at = 0; descr[1] == '>' && at < needed; at += width)
    std::reverse(&bytes[at], &bytes[at] + width);
  tensor.set_data(fortran.starts_with("True") ? FromFortranOrder(bytes, tensor, width)
                                              : std::move(bytes));
  return tensor;
}

}  // namespace tercet::cli
