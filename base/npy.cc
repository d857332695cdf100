#include "base/npy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace tercet {
namespace {

// What follows 'key': in the header, which is a Python dict.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos
             ? ""
             : ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(header.substr(colon + 1))));
}

absl::StatusOr<int> ReadType(std::string_view descr) {
  constexpr std::string_view kCodes[] = {"",   "b1", "i1", "i2", "i4", "i8", "u1",
                                         "u2", "u4", "u8", "f2", "",   "f4", "f8"};
  if (descr.starts_with('['))
    return Invalid("arrays of records are not supported; save each field by itself");
  const std::string_view name =
      descr.empty() ? descr : descr.substr(1, descr.find(descr[0], 1) - 1);
  const auto* found =
      name.size() == 3 ? std::ranges::find(kCodes, name.substr(1)) : std::end(kCodes);
  if (found != std::end(kCodes)) return static_cast<int>(found - kCodes);
  const char* hint = "only bool, integers, float16, float32 and float64 are";
  if (name.substr(std::min<size_t>(1, name.size())).starts_with('c'))
    hint = "save the real and imaginary parts as floats";
  if (name == "|O") hint = "it is a pickle, which cannot be read without running it";
  if (name.ends_with("V2"))
    hint = "the format cannot say that it is bfloat16, so save it as float32";
  return Invalid("the dtype '", name.substr(0, 40), "' is not supported; ", hint);
}

absl::Status ReadShape(std::string_view text, std::vector<int64_t>& shape) {
  const size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos)
    return Invalid("the header has no shape");
  for (const absl::string_view part :
       absl::StrSplit(ToAbsl(text.substr(1, close - 1)), ',', absl::SkipWhitespace())) {
    int64_t size = 0;
    // Python 2 wrote long integers with an L.
    if (!absl::SimpleAtoi(absl::StripSuffix(part, "L"), &size) || size < 0)
      return Invalid("the header's shape is damaged");
    shape.push_back(size);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NpyHeader> ReadNpyHeader(std::string_view start, uint64_t size) {
  if (start.size() < 12) return Invalid("the file is cut short in its header");
  if (start[6] < 1 || start[6] > 3)
    return Invalid(".npy version ", static_cast<int>(start[6]), " is not supported");
  const size_t begin = start[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, &start[8], begin - 8);
  if (length > size - begin) return Invalid("the file is cut short in its header");
  if (length > start.size() - begin)
    return Invalid("the header has ", begin + length, " bytes, over the limit of ", start.size());
  const std::string_view text = start.substr(begin, length);

  NpyHeader header = {.data_offset = begin + length};
  const std::string_view descr = ValueOf(text, "descr");
  ASSIGN_OR_RETURN(header.type, ReadType(descr));
  RETURN_IF_ERROR(ReadShape(ValueOf(text, "shape"), header.shape));
  const std::string_view fortran = ValueOf(text, "fortran_order");
  if (!fortran.starts_with("True") && !fortran.starts_with("False"))
    return Invalid("the header has no fortran_order");
  header.fortran_order = fortran.starts_with("True");
  header.big_endian = descr[1] == '>';
  header.width = descr[3] - '0';
  size_t needed = header.width;
  for (const int64_t extent : header.shape) {
    if (__builtin_mul_overflow(needed, extent, &needed))
      return Invalid("the header's shape is too large");
  }
  const uint64_t held = size - header.data_offset;
  if (needed == held) return header;
  return Invalid("the header calls for ", needed, " bytes of data, but the file has ", held,
                 needed > held ? ": it is cut short" : ": does it hold several arrays?");
}

}  // namespace tercet
