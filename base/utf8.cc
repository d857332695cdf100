#include "base/utf8.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/ascii.h"

namespace tercet {
namespace {

// The length of the character at the start of `text`, or 0 if it is malformed.
size_t ValidLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  if (!std::all_of(text.begin() + 1, text.begin() + length, IsContinuationByte)) return 0;
  size_t index = 0;
  const char32_t code = NextCodePoint(text, index);
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  return code < kLeast[length] || code > 0x10FFFF || IsSurrogate(code) ? 0 : length;
}

}  // namespace

void AppendUtf8(char32_t code, std::string& out) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  const int tail = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out.push_back(static_cast<char>((0xFF80 >> tail) | (code >> (6 * tail))));
  for (int i = tail - 1; i >= 0; --i)
    out.push_back(static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F)));
}

char32_t NextCodePoint(std::string_view text, size_t& index) {
  const auto lead = static_cast<uint8_t>(text[index++]);
  if (lead < 0x80) return lead;
  const int tail = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
  char32_t code = lead & (0x3F >> tail);
  for (int i = 0; i < tail; ++i) code = (code << 6) | (text[index++] & 0x3F);
  return code;
}

size_t FindInvalidUtf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    i = SkipAsciiBlocks(text, i);
    for (const size_t stop = std::min(i + 32, text.size()); i < stop;) {
      const size_t length = (text[i] & 0x80) == 0 ? 1 : ValidLength(text.substr(i));
      if (length == 0) return i;
      i += length;
    }
  }
  return std::string_view::npos;
}

std::string RepairUtf8(std::string_view text) {
  std::string out;
  for (size_t bad = FindInvalidUtf8(text); bad != std::string_view::npos;
       bad = FindInvalidUtf8(text)) {
    out.append(text.substr(0, bad)).append("\xEF\xBF\xBD");
    text.remove_prefix(bad + 1);
  }
  return out.append(text);
}

size_t CountCodePoints(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuationByte);
}

std::string_view Utf8Prefix(std::string_view text, size_t bytes) {
  if (bytes >= text.size()) return text;
  while (bytes > 0 && IsContinuationByte(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

}  // namespace tercet
