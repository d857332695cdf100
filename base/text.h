// Turns a text file's bytes into text. Python source is the exception: it has CPython's own rules.

#ifndef TERCET_BASE_TEXT_H_
#define TERCET_BASE_TEXT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tercet {

// Returns UTF-8 with no byte order mark. The bytes are UTF-8 unless such a mark names another
// encoding, as it does in the UTF-16 that PowerShell writes. An error starts with "NAME:LINE: ".
absl::StatusOr<std::string> DecodeText(std::string bytes, std::string_view name);

}  // namespace tercet

#endif  // TERCET_BASE_TEXT_H_
