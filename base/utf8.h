// UTF-8. Python strings can hold lone surrogates, so these functions encode and
// decode them like other code points; only FindInvalidUtf8 refuses them.

#ifndef TERCET_BASE_UTF8_H_
#define TERCET_BASE_UTF8_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace tercet {

inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

constexpr bool IsContinuationByte(char c) { return (c & 0xC0) == 0x80; }
constexpr bool IsSurrogate(char32_t c) { return c >= 0xD800 && c <= 0xDFFF; }

// The character that a UTF-16 pair stands for, or 0 if the two are no pair.
constexpr char32_t JoinSurrogates(char32_t high, char32_t low) {
  if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) return 0;
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

void AppendUtf8(char32_t code, std::string& out);

// Decodes the well-formed character at `index`, and moves past it.
char32_t NextCodePoint(std::string_view text, size_t& index);

// The offset of the first byte that is not strict UTF-8, or npos.
size_t FindInvalidUtf8(std::string_view text);

// `text` with U+FFFD for each byte that is not strict UTF-8.
std::string RepairUtf8(std::string_view text);

size_t CountCodePoints(std::string_view text);

// The longest prefix of at most `bytes` that does not split a character.
std::string_view Utf8Prefix(std::string_view text, size_t bytes);

}  // namespace tercet

#endif  // TERCET_BASE_UTF8_H_
