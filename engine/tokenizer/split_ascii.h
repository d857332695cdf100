// A fast path for BERT's and GPT-2's split rules on plain ASCII. It works on bit masks, with no
// branch that depends on a word.

#ifndef TERCET_ENGINE_TOKENIZER_SPLIT_ASCII_H_
#define TERCET_ENGINE_TOKENIZER_SPLIT_ASCII_H_

#include <cstddef>
#include <span>

#include "engine/tokenizer/text.h"

namespace tercet::tokenizer {

inline constexpr size_t kAsciiBlock = 64;

struct AsciiWords {
  size_t count;
  size_t end;  // Where to go on from.
};

// Finds words from `at`, where one begins. It stops before the first word that needs the general
// rule, or when `out` has room for fewer than kAsciiBlock.
AsciiWords SplitAscii(const TextView& view, size_t at, bool gpt2, std::span<Span> out);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_SPLIT_ASCII_H_
