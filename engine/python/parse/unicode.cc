#include "engine/python/parse/unicode.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::python {
namespace {

struct CodeRange {
  char32_t first;
  char32_t last;
};
struct CombiningClass {
  char32_t code;
  uint8_t value;
};
struct Decomposition {
  char32_t code;
  const char32_t* parts;
};
struct Composition {
  char32_t first;
  char32_t second;
  char32_t whole;
};
// Names made of a prefix and the character's number.
struct NumberedNames {
  std::string_view prefix;
  CodeRange range;
};

#include "engine/python/tables/characters.inc"
#include "engine/python/tables/names.inc"

bool Contains(std::span<const CodeRange> ranges, char32_t code) {
  const auto found = std::ranges::lower_bound(ranges, code, {}, &CodeRange::last);
  return found != ranges.end() && found->first <= code;
}

int ClassOf(char32_t code) {
  const auto* found = std::ranges::lower_bound(kCombiningClasses, code, {}, &CombiningClass::code);
  return found != std::end(kCombiningClasses) && found->code == code ? found->value : 0;
}

// The one character for the pair, or 0. Hangul syllables compose by arithmetic;
// they are never decomposed here, since they would only be put together again.
char32_t Compose(char32_t first, char32_t second) {
  constexpr char32_t kSyllable = 0xAC00, kLead = 0x1100, kVowel = 0x1161, kTail = 0x11A7;
  constexpr char32_t kLeads = 19, kVowels = 21, kTails = 28;
  if (first - kLead < kLeads && second - kVowel < kVowels) {
    return kSyllable + ((first - kLead) * kVowels + (second - kVowel)) * kTails;
  }
  if (first - kSyllable < kLeads * kVowels * kTails && (first - kSyllable) % kTails == 0 &&
      second - kTail - 1 < kTails - 1) {
    return first + (second - kTail);
  }
  const auto pair = [](const Composition& c) { return std::pair(c.first, c.second); };
  const auto* found = std::ranges::lower_bound(kCompositions, std::pair(first, second), {}, pair);
  return found != std::end(kCompositions) && pair(*found) == std::pair(first, second) ? found->whole
                                                                                      : 0;
}

std::u32string Decompose(std::string_view text) {
  std::u32string parts;
  for (size_t i = 0; i < text.size();) {
    const char32_t code = NextCodePoint(text, i);
    const auto* found = std::ranges::lower_bound(kDecompositions, code, {}, &Decomposition::code);
    if (found != std::end(kDecompositions) && found->code == code) {
      parts.append(found->parts);
    } else {
      parts.push_back(code);
    }
  }
  for (auto marks = parts.begin(); marks != parts.end();) {
    const auto end = std::find_if(marks, parts.end(), [](char32_t c) { return ClassOf(c) == 0; });
    std::ranges::stable_sort(marks, end, {}, ClassOf);
    marks = end == marks ? end + 1 : end;
  }
  return parts;
}

using NamedCharacter = std::pair<std::string, char32_t>;

std::vector<NamedCharacter> UnpackNames() {
  std::vector<NamedCharacter> names;
  std::string name;
  const char* const end = std::end(kPackedNames) - 1;
  for (const char* p = kPackedNames; p < end; ++p) {
    size_t shared = 0;
    p = std::from_chars(p, end, shared).ptr + 1;
    const char* equal = std::find(p, end, '=');
    name.resize(shared);
    name.append(p, equal);
    uint32_t code = 0;
    p = std::from_chars(equal + 1, end, code, 16).ptr;
    names.emplace_back(name, code);
  }
  return names;
}

}  // namespace

bool CanStartName(char32_t code) { return Contains(kNameStart, code); }
bool CanContinueName(char32_t code) { return Contains(kNamePart, code); }
bool IsPrintable(char32_t code) { return Contains(kPrintable, code); }

std::string NormalizeName(std::string_view name) {
  std::u32string composed;
  size_t starter = std::u32string::npos;
  for (const char32_t code : Decompose(name)) {
    if (starter != std::u32string::npos &&
        (starter + 1 == composed.size() || ClassOf(composed.back()) < ClassOf(code))) {
      if (const char32_t whole = Compose(composed[starter], code); whole != 0) {
        composed[starter] = whole;
        continue;
      }
    }
    if (ClassOf(code) == 0) starter = composed.size();
    composed.push_back(code);
  }
  std::string out;
  for (const char32_t code : composed) AppendUtf8(code, out);
  return out;
}

std::optional<char32_t> CharacterByName(std::string_view name) {
  const std::string upper = absl::AsciiStrToUpper(ToAbsl(name));
  for (const auto& [prefix, range] : kNumberedNames) {
    if (!upper.starts_with(prefix) || upper[prefix.size()] == '0') continue;
    uint32_t code = 0;
    const char* end = upper.data() + upper.size();
    if (std::from_chars(upper.data() + prefix.size(), end, code, 16).ptr == end &&
        code >= range.first && code <= range.last) {
      return code;
    }
  }
  static const auto& names = *new std::vector<NamedCharacter>(UnpackNames());
  const auto found = std::ranges::lower_bound(names, upper, {}, &NamedCharacter::first);
  if (found == names.end() || found->first != upper) return std::nullopt;
  return found->second;
}

}  // namespace tercet::python
