// Character classes, as Hugging Face's `tokenizers` has them.

#ifndef TERCET_ENGINE_TOKENIZER_CHARACTERS_H_
#define TERCET_ENGINE_TOKENIZER_CHARACTERS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/utf8.h"

namespace tercet::tokenizer {

// Where the ASCII from `at` on ends.
size_t SkipAscii(std::string_view text, size_t at);

// NextCodePoint, with no call for ASCII.
inline char32_t Next(std::string_view text, size_t& at) {
  return static_cast<uint8_t>(text[at]) < 0x80 ? text[at++] : NextCodePoint(text, at);
}

// Where the character that ends at `end` begins.
inline size_t StartBefore(std::string_view text, size_t end) {
  while (IsContinuationByte(text[--end])) continue;
  return end;
}

bool IsSpace(char32_t code);
bool IsPunctuation(char32_t code);
bool IsNumeric(char32_t code);  // For the Digits step, which has newer tables than patterns.
bool IsWordCharacter(char32_t code);
bool IsIdeograph(char32_t code);
// What BERT's normaliser removes.
bool IsDropped(char32_t code);
bool IsNonspacingMark(char32_t code);
bool IsMark(char32_t code);
// Whether the `tokenizers` library's normalisation tables know the character.
bool HasNormalForms(char32_t code);

// The classes \p{L}, \p{N} and \s of that library's regular expressions, and all the rest.
enum class Category : uint8_t { kLetter, kNumber, kSpace, kOther };
Category CategoryOf(char32_t code);

// The length of an ending such as 's or 'll at the start of `text`, or 0.
size_t Contraction(std::string_view text, bool any_case);

// Where the whitespace from `at` on ends, and where that before `at` begins.
size_t SkipSpaces(std::string_view text, size_t at);
size_t SkipSpacesBack(std::string_view text, size_t at);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_CHARACTERS_H_
