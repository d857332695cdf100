#include "engine/tokenizer/normal_forms.h"

#include <unicode/unorm2.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <vector>

#include "engine/tokenizer/characters.h"

namespace tercet::tokenizer {
namespace {

struct Character {
  char32_t code;
  uint8_t order;  // Its combining class.
  Span from;
};

void Decompose(const UNormalizer2* tables, char32_t code, Span from, std::vector<Character>& out) {
  if (!HasNormalForms(code)) return out.push_back({code, 0, from});
  UErrorCode error = U_ZERO_ERROR;
  UChar units[32];
  const int length = unorm2_getDecomposition(tables, static_cast<UChar32>(code), units, 32, &error);
  const auto add = [&](UChar32 part) {
    out.push_back({static_cast<char32_t>(part), unorm2_getCombiningClass(tables, part), from});
  };
  if (length <= 0) add(static_cast<UChar32>(code));
  for (int i = 0; i < length;) {
    UChar32 part = 0;
    U16_NEXT_UNSAFE(units, i, part);
    add(part);
  }
}

// The marks move and their origins stay, so that offsets never run backwards.
void OrderMarks(std::vector<Character>& text) {
  for (auto marks = text.begin(); marks != text.end();) {
    const auto end = std::ranges::find(marks, text.end(), 0, &Character::order);
    if (!std::ranges::is_sorted(marks, end, {}, &Character::order)) {
      const std::vector<Character> before(marks, end);
      std::ranges::stable_sort(marks, end, {}, &Character::order);
      for (const Character& was : before) marks++->from = was.from;
    }
    marks = end == text.end() ? end : end + 1;
  }
}

void Compose(const UNormalizer2* tables, std::vector<Character>& text) {
  size_t kept = 0;
  Character* starter = nullptr;
  for (const Character next : text) {
    if (starter != nullptr && (starter == &text[kept - 1] || text[kept - 1].order < next.order)) {
      const UChar32 joined = unorm2_composePair(tables, static_cast<UChar32>(starter->code),
                                                static_cast<UChar32>(next.code));
      if (joined >= 0 && HasNormalForms(joined)) {
        starter->code = joined;
        continue;
      }
    }
    if (next.order == 0) starter = &text[kept];
    text[kept++] = next;
  }
  text.resize(kept);
}

}  // namespace

void Normalize(NormalForm form, std::string_view text, Rewriter& out) {
  UErrorCode error = U_ZERO_ERROR;
  const UNormalizer2* tables =
      form.compatible ? unorm2_getNFKCInstance(&error) : unorm2_getNFCInstance(&error);
  std::vector<Character> run;
  std::string bytes;
  for (size_t at = 0; at < text.size();) {
    // The last ASCII character may combine with the marks that follow it.
    size_t plain = SkipAscii(text, at);
    if (plain < text.size() && plain > at) --plain;
    out.Keep(at, plain);
    run.clear();
    for (at = plain; at < text.size();) {
      size_t next = at;
      const char32_t code = Next(text, next);
      if (at > plain && unorm2_hasBoundaryBefore(tables, static_cast<UChar32>(code)) != 0) break;
      Decompose(tables, code, {static_cast<uint32_t>(at), static_cast<uint32_t>(next)}, run);
      at = next;
    }
    OrderMarks(run);
    if (form.composed) Compose(tables, run);
    for (const Character& character : run) {
      bytes.clear();
      AppendUtf8(character.code, bytes);
      out.Put(bytes, character.from.begin, character.from.end);
    }
  }
}

}  // namespace tercet::tokenizer
