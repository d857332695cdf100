// The `model` of a tokenizer.json, which cuts one word into tokens.

#ifndef TERCET_ENGINE_TOKENIZER_WORD_MODEL_H_
#define TERCET_ENGINE_TOKENIZER_WORD_MODEL_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "engine/tokenizer/trie.h"

namespace tercet::tokenizer {

// Ids fit 24 bits.
inline constexpr int32_t kMaxIds = 1 << 24;

struct Piece {
  int32_t id;
  uint32_t end;  // A byte offset in the word. A piece begins where the previous one ends.
};

// Thread-safe.
class WordModel {
 public:
  virtual ~WordModel() = default;

  // Appends the pieces of a word that is not empty.
  virtual void Encode(std::string_view word, std::vector<Piece>& out) const = 0;

  // -1 if the model has none.
  int32_t unknown_id() const { return unknown_id_; }

 protected:
  int32_t unknown_id_ = -1;
};

using Vocabulary = std::vector<Trie::Entry>;
using WordModelOr = absl::StatusOr<std::unique_ptr<const WordModel>>;

// Each takes its other settings from `json`.
WordModelOr NewWordPiece(const Json& json, Vocabulary vocabulary, const std::string& unknown);
WordModelOr NewByteLevelBpe(const Json& json, Vocabulary vocabulary);
WordModelOr NewUnigram(const Json& json, Vocabulary vocabulary);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_WORD_MODEL_H_
