#include "engine/tokenizer/characters.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "base/utf8.h"

namespace tercet::tokenizer {
namespace {

// That library's tables are old, and it treats later characters as plain letters.
constexpr int kCategoryVersion = 8;
constexpr int kDecompositionVersion = 9;

bool KnownIn(int version, char32_t code) {
  UVersionInfo age;
  u_charAge(static_cast<UChar32>(code), age);
  return age[0] <= version;
}

// A mask with the character's category in that version of Unicode.
uint32_t CategoryOf(char32_t code) {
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
  return (CategoryOf(code) & mask) != 0 && KnownIn(kCategoryVersion, code);
}

bool IsDropped(char32_t code) {
  if (code == '\t' || code == '\n' || code == '\r') return false;
  return code == 0xFFFD || InCategories(code, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
}

bool IsIdeograph(char32_t code) {
  constexpr char32_t kRanges[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                     {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                     {0x2F800, 0x2FA1F}};
  return std::ranges::any_of(
      kRanges, [=](const auto& range) { return code >= range[0] && code <= range[1]; });
}

int CombiningClass(char32_t code) {
  return KnownIn(kDecompositionVersion, code) ? u_getCombiningClass(static_cast<UChar32>(code)) : 0;
}

void AppendDecomposed(char32_t code, std::u32string& out) {
  UErrorCode error = U_ZERO_ERROR;
  UChar units[32];
  const int length = KnownIn(kDecompositionVersion, code)
                         ? unorm2_getDecomposition(unorm2_getNFDInstance(&error),
                                                   static_cast<UChar32>(code), units, 32, &error)
                         : -1;
  if (length <= 0) out.push_back(code);
  for (int i = 0; i < length;) {
    UChar32 part = 0;
    U16_NEXT_UNSAFE(units, i, part);
    out.push_back(part);
  }
}

// Ends NFD by ordering each run of marks, and drops those that take no space.
void StripAccents(std::u32string& text) {
  for (auto marks = text.begin(); marks != text.end();) {
    const auto end =
        std::find_if(marks, text.end(), [](char32_t c) { return CombiningClass(c) == 0; });
    std::ranges::stable_sort(marks, end, {}, CombiningClass);
    marks = end == marks ? end + 1 : end;
  }
  std::erase_if(text, [](char32_t code) { return InCategories(code, U_GC_MN_MASK); });
}

}  // namespace

std::string Normalizer::Apply(std::string_view text) const {
  std::string out;
  out.reserve(text.size());
  std::u32string run;  // Of characters that are not ASCII.
  const auto flush = [&] {
    if (strip_accents) StripAccents(run);
    for (const char32_t code : run) {
      AppendUtf8(lowercase ? u_tolower(static_cast<UChar32>(code)) : code, out);
      if (lowercase && code == 0x130)
        AppendUtf8(0x307, out);  // The one letter whose lower case is two.
    }
    run.clear();
  };
  for (size_t i = 0; i < text.size();) {
    if (char c = text[i]; absl::ascii_isascii(c)) {
      ++i;
      if (clean && (c == '\t' || c == '\n' || c == '\r')) c = ' ';
      if (clean && absl::ascii_iscntrl(c)) continue;
      if (!run.empty()) flush();
      out.push_back(lowercase ? absl::ascii_tolower(c) : c);
      continue;
    }
    char32_t code = NextCodePoint(text, i);
    if (clean && IsDropped(code)) continue;
    if (clean && IsSpace(code)) code = ' ';
    const bool spaced = space_cjk && IsIdeograph(code);
    if (spaced) run.push_back(' ');
    strip_accents ? AppendDecomposed(code, run) : run.push_back(code);
    if (spaced) run.push_back(' ');
  }
  flush();
  return out;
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
         u_hasBinaryProperty(c, UCHAR_JOIN_CONTROL) != 0;
}

}  // namespace tercet::tokenizer
