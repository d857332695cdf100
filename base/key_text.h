// Reads API keys, for the server and for clients. No error quotes a key.

#ifndef TERCET_BASE_KEY_TEXT_H_
#define TERCET_BASE_KEY_TEXT_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// Each returns at least one key, or an error that starts with `source`. A file has one key on each
// line, and may have comment lines that start with #.
absl::StatusOr<std::vector<std::string_view>> KeysInFile(std::string_view text,
                                                         std::string_view source);
absl::StatusOr<std::vector<std::string_view>> KeysInList(std::string_view with_commas,
                                                         std::string_view source);

}  // namespace tercet

#endif  // TERCET_BASE_KEY_TEXT_H_
