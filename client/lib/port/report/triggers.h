// Takes out of a case what may have made a port differ, so that a guess at the cause can be tested.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_TRIGGERS_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_TRIGGERS_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tercet::port {

enum class Trigger : uint8_t {
  kNone,
  kUnusualSpace,
  kNonAscii,
  kNotFinite,
  kLargeNumber,
  kNegative,
  kNumberSyntax,
  kFloatDigits,
  kFalsy,
  kEqualValues,
};

// A character that languages disagree on counting as whitespace or as the end of a line.
bool IsUnusualSpace(char32_t c);

// `args` is JSON. Returns it with ordinary values in the place of those of that sort, or "" if it
// has none.
std::string Without(Trigger trigger, std::string_view args);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_TRIGGERS_H_
