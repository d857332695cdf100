// Tokens such as `[SEP]` that are found in the text before it is split into words.

#ifndef TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_
#define TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tercet::tokenizer {

class AddedTokens {
 public:
  struct Match {
    size_t begin;
    size_t end;
    int32_t id;  // -1, with an empty range at the text's end, if there is none.
  };

  // A `single_word` token does not match inside a longer word.
  void Add(const std::string& content, int32_t id, bool single_word);

  // The leftmost match at or after `from`, and of those the longest.
  Match Find(std::string_view text, size_t from) const;

 private:
  struct Token {
    int32_t id;
    bool single_word;
  };

  absl::flat_hash_map<std::string, Token> tokens_;
  std::array<std::vector<size_t>, 256> lengths_;  // By first byte, longest first.
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_
