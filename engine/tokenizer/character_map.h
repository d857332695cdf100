// SentencePiece's compiled normalisation rules, applied as Hugging Face's `tokenizers` does.

#ifndef TERCET_ENGINE_TOKENIZER_CHARACTER_MAP_H_
#define TERCET_ENGINE_TOKENIZER_CHARACTER_MAP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/tokenizer/text.h"

namespace tercet::tokenizer {

class CharacterMap {
 public:
  static absl::StatusOr<CharacterMap> FromBase64(const std::string& encoded);

  void Apply(std::string_view text, Rewriter& out) const;

 private:
  // The replacement of the shortest rule that matches a prefix of `key`.
  std::optional<std::string_view> Find(std::string_view key) const;
  void MapGrapheme(std::string_view text, size_t begin, size_t end, Rewriter& out) const;

  std::vector<uint32_t> units_;  // A double-array trie, in the format of darts-clone.
  std::string results_;          // The rules' replacements, each ending in a NUL.
  bool plain_[128] = {};         // True for an ASCII character that no rule maps by itself.
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_CHARACTER_MAP_H_
