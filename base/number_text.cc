#include "base/number_text.h"

#include <charconv>
#include <cmath>
#include <cstdlib>

namespace tercet {

std::string FloatRepr(double value) {
  if (std::isnan(value)) return "nan";
  const double size = std::abs(value);
  const bool fixed = size == 0 || (size >= 1e-4 && size < 1e16);
  char digits[32];
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(digits, std::to_chars(digits, digits + sizeof(digits), value, format).ptr);
  if (fixed && text.find('.') == std::string::npos) text += ".0";
  return text;
}

double ParseDouble(std::string_view text) {
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
    return value;
  return std::strtod(std::string(text).c_str(), nullptr);  // Out of range.
}

}  // namespace tercet
