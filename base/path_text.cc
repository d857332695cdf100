#include "base/path_text.h"

#include <charconv>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "base/utf8.h"

namespace tercet {

std::string EscapePath(std::string_view path) {
  std::string text;
  for (size_t bad = FindInvalidUtf8(path); bad != std::string_view::npos;
       bad = FindInvalidUtf8(path)) {
    text.append(path.substr(0, bad)).push_back('\0');
    absl::StrAppend(&text, absl::Hex(static_cast<uint8_t>(path[bad]), absl::kZeroPad2));
    path.remove_prefix(bad + 1);
  }
  return text.append(path);
}

std::string UnescapePath(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return std::string(text);
  std::string path;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escaped = text[i] == '\0' && i + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ec == std::errc() &&
                         byte >= 0x80;
    path.push_back(escaped ? static_cast<char>(byte) : text[i]);
    if (escaped) i += 2;
  }
  return path;
}

std::string PathFromJsonString(std::string_view text) {
  std::string path;
  for (size_t i = 0; i < text.size();) {
    // U+DC80 to U+DCFF stand for the bytes 0x80 to 0xFF.
    const bool escaped = text[i] == '\xED' && i + 2 < text.size() && (text[i + 1] & 0xFE) == 0xB2;
    path.push_back(escaped ? static_cast<char>(NextCodePoint(text, i) - 0xDC00) : text[i++]);
  }
  return path;
}

}  // namespace tercet
