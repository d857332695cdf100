// The rules that cut text into words. Two are regular expressions in tokenizer.json, and are
// written out here: that takes linear time on any input, and is many times faster.

#ifndef TERCET_ENGINE_TOKENIZER_SPLIT_H_
#define TERCET_ENGINE_TOKENIZER_SPLIT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/tokenizer/text.h"

namespace tercet::tokenizer {

enum class SplitRule : uint8_t {
  kBert,          // At whitespace, with each punctuation mark by itself.
  kSpaces,        // At whitespace.
  kWordsOrSigns,  // At whitespace, and between word characters and others.
  kPunctuation,   // Each mark by itself.
  kEachDigit,
  kDigitRuns,
  kGpt2,
  kQwen,
  kLlama,  // Qwen's, with up to three digits together.
};

// Finds the words of a text, some at a time.
class Splitter {
 public:
  static constexpr size_t kMaxWords = 256;  // At a time.

  Splitter(SplitRule rule, const TextView& view) : rule_(rule), view_(view) {}

  // The next words, or none at the end of the text.
  std::span<const Span> NextWords();

 private:
  // Each of these adds the complete words that it can find from `at_` on, and moves past them.
  void ScanAscii();
  void ScanWord();

  const SplitRule rule_;
  const TextView& view_;
  size_t at_ = 0;
  size_t count_ = 0;
  Span words_[kMaxWords];
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_SPLIT_H_
