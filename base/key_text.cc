#include "base/key_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace tercet {
namespace {

absl::StatusOr<std::vector<std::string_view>> Split(std::string_view text, char separator,
                                                    std::string_view source) {
  const bool lines = separator == '\n';
  std::vector<std::string_view> keys;
  int number = 0;
  for (const absl::string_view part : absl::StrSplit(ToAbsl(text), separator)) {
    const std::string_view key = ToStd(absl::StripAsciiWhitespace(part));
    ++number;
    if (key.empty() || (lines && key.starts_with('#'))) continue;
    if (!std::ranges::all_of(key, absl::ascii_isgraph)) {
      return Invalid(source, lines ? ": line " : ": key ", number,
                     ": a key must be printable ASCII, with no space");
    }
    keys.push_back(key);
  }
  if (keys.empty()) return Invalid(source, " has no key");
  return keys;
}

}  // namespace

absl::StatusOr<std::vector<std::string_view>> KeysInFile(std::string_view text,
                                                         std::string_view source) {
  return Split(text, '\n', source);
}

absl::StatusOr<std::vector<std::string_view>> KeysInList(std::string_view with_commas,
                                                         std::string_view source) {
  return Split(with_commas, ',', source);
}

}  // namespace tercet
