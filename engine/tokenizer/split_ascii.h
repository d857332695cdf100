// BERT's and GPT-2's rules for plain ASCII, on masks, with no branch that depends on a word.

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

// Finds words from `at` on, where one begins. It stops before the first that it is not
// sure of, or when `out` has room for fewer than kAsciiBlock.
AsciiWords SplitAscii(const View& view, size_t at, bool gpt2, std::span<Span> out);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_SPLIT_ASCII_H_
