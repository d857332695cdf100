// Tokens such as `[SEP]` that are found in the text before it is split into words.

#ifndef TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_
#define TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/tokenizer/trie.h"

namespace tercet::tokenizer {

struct AddedToken {
  std::string content;
  int32_t id;
  bool normalized = false;   // It is matched after normalisation, not before.
  bool single_word = false;  // It does not match inside a longer word.
  bool strips_left = false;  // The token absorbs the whitespace on that side.
  bool strips_right = false;
};

class AddedTokens {
 public:
  struct Match {
    size_t begin;
    size_t end;
    const AddedToken* token;  // Null, with an empty range at the text's end, if there is none.
  };

  explicit AddedTokens(std::vector<AddedToken> tokens = {});

  // The leftmost match at or after `from`, and of those the longest.
  Match Find(std::string_view text, size_t from) const;

 private:
  size_t NextCandidate(std::string_view text, size_t at) const;

  std::vector<AddedToken> tokens_;
  Trie trie_;
  std::string first_bytes_;
  std::vector<uint8_t> first_pairs_;  // Whether a token can begin with these two bytes.
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_ADDED_TOKENS_H_
