#include "base/message_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {

std::string Count(int64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return Cat("1 ", one);
  return many.empty() ? Cat(count, " ", one, "s") : Cat(count, " ", many);
}

std::string Shown(std::string_view text, size_t most) {
  const std::string_view part = text.size() > most ? Utf8Prefix(text, most) : text;
  const std::string valid = RepairUtf8(part);
  std::string out;
  for (size_t at = 0; at < valid.size();) {
    const uint32_t code = NextCodePoint(valid, at);
    if (code >= 0x20 && code < 0x7F) {
      out.push_back(static_cast<char>(code));
    } else if (code == '\n') {
      out += "\\n";
    } else if (code < 0x10000) {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    } else {
      absl::StrAppendFormat(&out, "\\u%04x\\u%04x", 0xD800 + ((code - 0x10000) >> 10),
                            0xDC00 + (code & 0x3FF));
    }
  }
  return part.size() < text.size() ? Cat(out, "... (", text.size(), " bytes)") : out;
}

std::string ShellWord(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return Cat("'", absl::StrReplaceAll(ToAbsl(word), {{"'", R"('\'')"}}), "'");
}

}  // namespace tercet
