// The encodings that a coding declaration can name.

#ifndef TERCET_ENGINE_PYTHON_PARSE_CODECS_H_
#define TERCET_ENGINE_PYTHON_PARSE_CODECS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tercet::python {

// Converts `bytes` to UTF-8. `encoding` is any of Python's names for it.
absl::StatusOr<std::string> DecodeBytes(std::string_view bytes, std::string_view encoding);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_CODECS_H_
