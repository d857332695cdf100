#include "engine/tokenizer/characters.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "absl/strings/ascii.h"
#include "base/ascii.h"

namespace tercet::tokenizer {
namespace {

// The tables of `tokenizers` come from several versions of Unicode. It treats later characters as
// plain letters.
constexpr int kCategoryVersion = 8;
constexpr int kNormalFormVersion = 9;

using Range = char32_t[2];

bool InRanges(char32_t code, std::span<const Range> ranges) {
  return std::ranges::any_of(
      ranges, [=](const Range& range) { return code >= range[0] && code <= range[1]; });
}

bool KnownIn(int version, char32_t code) {
  UVersionInfo age;
  u_charAge(static_cast<UChar32>(code), age);
  return age[0] <= version;
}

// A mask with the character's category in that version of Unicode.
uint32_t OldCategory(char32_t code) {
  switch (code) {  // These have changed since.
    case 0x166D:
    case 0x111C9: return U_GC_PO_MASK;
    case 0x1734:
    case 0x1171E: return U_GC_MN_MASK;
    case 0x1885:
    case 0x1886: return U_GC_LO_MASK;
    case 0xA9BD: return U_GC_MC_MASK;
    default: return U_GET_GC_MASK(static_cast<UChar32>(code));
  }
}

bool InCategories(char32_t code, uint32_t mask) {
  return (OldCategory(code) & mask) != 0 && KnownIn(kCategoryVersion, code);
}

// The regular expressions of `tokenizers` know Unicode 16, but Debian's ICU only 15.
constexpr Range kNewLetters[] = {
    {0x1C89, 0x1C8A},   {0xA7CB, 0xA7CD},   {0xA7DA, 0xA7DC},   {0x105C0, 0x105F3},
    {0x10D4A, 0x10D65}, {0x10D6F, 0x10D85}, {0x10EC2, 0x10EC4}, {0x11380, 0x11389},
    {0x1138B, 0x1138B}, {0x1138E, 0x1138E}, {0x11390, 0x113B5}, {0x113B7, 0x113B7},
    {0x113D1, 0x113D1}, {0x113D3, 0x113D3}, {0x11BC0, 0x11BE0}, {0x13460, 0x143FA},
    {0x16100, 0x1611D}, {0x16D40, 0x16D6C}, {0x18CFF, 0x18CFF}, {0x1E5D0, 0x1E5ED},
    {0x1E5F0, 0x1E5F0}, {0x2EBF0, 0x2EE5D}};
constexpr Range kNewNumbers[] = {{0x10D40, 0x10D49}, {0x116D0, 0x116E3}, {0x11BF0, 0x11BF9},
                                 {0x16130, 0x16139}, {0x16D70, 0x16D79}, {0x1CCF0, 0x1CCF9},
                                 {0x1E5F1, 0x1E5FA}};

}  // namespace

size_t SkipAscii(std::string_view text, size_t at) {
  at = SkipAsciiBlocks(text, at);
  while (at < text.size() && absl::ascii_isascii(text[at])) ++at;
  return at;
}

bool IsSpace(char32_t code) {
  return code < 0x80 ? absl::ascii_isspace(code) : u_isUWhiteSpace(static_cast<UChar32>(code)) != 0;
}

bool IsPunctuation(char32_t code) {
  return code < 0x80 ? absl::ascii_ispunct(code) : InCategories(code, U_GC_P_MASK);
}

bool IsWordCharacter(char32_t code) {
  const auto c = static_cast<UChar32>(code);
  return u_isUAlphabetic(c) != 0 ||
         (U_GET_GC_MASK(c) & (U_GC_M_MASK | U_GC_ND_MASK | U_GC_PC_MASK)) != 0 ||
         u_hasBinaryProperty(c, UCHAR_JOIN_CONTROL) != 0 || CategoryOf(code) == Category::kLetter;
}

bool IsNumeric(char32_t code) {
  constexpr Range kSinceUnicode17[] = {{0x11DE0, 0x11DE9}, {0x16FF4, 0x16FF6}};
  return CategoryOf(code) == Category::kNumber || InRanges(code, kSinceUnicode17);
}

bool IsIdeograph(char32_t code) {
  constexpr Range kRanges[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                               {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                               {0x2F800, 0x2FA1F}};
  return InRanges(code, kRanges);
}

bool IsDropped(char32_t code) {
  if (code == '\t' || code == '\n' || code == '\r') return false;
  return code == 0xFFFD || InCategories(code, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
}

bool IsNonspacingMark(char32_t code) { return InCategories(code, U_GC_MN_MASK); }

bool IsMark(char32_t code) {
  const bool was_mark = code == 0x1CF2 || code == 0x1CF3;
  return was_mark || ((U_GET_GC_MASK(static_cast<UChar32>(code)) & U_GC_M_MASK) != 0 &&
                      code != 0x111C9 && HasNormalForms(code));
}

bool HasNormalForms(char32_t code) { return KnownIn(kNormalFormVersion, code); }

Category CategoryOf(char32_t code) {
  if (code < 0x80 && absl::ascii_isalpha(code)) return Category::kLetter;
  if (IsSpace(code)) return Category::kSpace;
  const uint32_t mask = U_GET_GC_MASK(static_cast<UChar32>(code));
  const bool unknown = mask == U_GC_CN_MASK;
  if ((mask & U_GC_L_MASK) != 0 || (unknown && InRanges(code, kNewLetters)))
    return Category::kLetter;
  if ((mask & U_GC_N_MASK) != 0 || (unknown && InRanges(code, kNewNumbers)))
    return Category::kNumber;
  return Category::kOther;
}

size_t Contraction(std::string_view text, bool any_case) {
  if (text[0] != '\'') return 0;
  if (any_case && text.substr(1).starts_with("\u017F")) return 3;  // The long s.
  const auto letter = [&](size_t i) {
    if (i >= text.size()) return '\0';
    return any_case ? absl::ascii_tolower(text[i]) : text[i];
  };
  switch (letter(1)) {
    case 's':
    case 't':
    case 'm':
    case 'd': return 2;
    case 'r':
    case 'v': return letter(2) == 'e' ? 3 : 0;
    case 'l': return letter(2) == 'l' ? 3 : 0;
    default: return 0;
  }
}

size_t SkipSpaces(std::string_view text, size_t at) {
  for (size_t next = at; at < text.size() && IsSpace(Next(text, next));) at = next;
  return at;
}

size_t SkipSpacesBack(std::string_view text, size_t at) {
  while (at > 0) {
    const size_t start = StartBefore(text, at);
    if (size_t next = start; !IsSpace(Next(text, next))) break;
    at = start;
  }
  return at;
}

}  // namespace tercet::tokenizer
