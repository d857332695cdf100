// A WordPiece tokenizer that gives the ids of Hugging Face's `tokenizers`.

#ifndef TERCET_ENGINE_TOKENIZER_TOKENIZER_H_
#define TERCET_ENGINE_TOKENIZER_TOKENIZER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/json.h"
#include "engine/tokenizer/added_tokens.h"
#include "engine/tokenizer/characters.h"

namespace tercet::tokenizer {

// Its const methods are thread-safe.
class Tokenizer {
 public:
  // From a tokenizer.json. A step that is not supported is refused by name. The
  // file's padding and truncation are ignored. As in transformers, the settings
  // of tokenizer_config.json, `config`, outrank those of the file's normalizer.
  static absl::StatusOr<Tokenizer> FromJson(const Json& file, const Json& config);

  // BERT's tokenizer, from the lines of a vocab.txt and from tokenizer_config.json.
  static absl::StatusOr<Tokenizer> FromVocabulary(std::span<const std::string> entries,
                                                  const Json& config);

  // Makes text lower case, whatever the files say.
  void Lowercase() { normalizer_.lowercase = true; }

  // The first `limit` ids of valid UTF-8 `text`, with no special tokens added.
  std::vector<int32_t> Encode(std::string_view text, size_t limit) const;

  // The special tokens that go before and after a text.
  const std::vector<int32_t>& prefix() const { return prefix_; }
  const std::vector<int32_t>& suffix() const { return suffix_; }
  int32_t unknown_id() const { return unknown_id_; }
  // One more than the largest id.
  int32_t id_count() const { return id_count_; }
  // In bytes, over the vocabulary's entries.
  size_t MedianEntryLength() const;

 private:
  absl::StatusOr<int32_t> ReadId(const Json& id, std::string_view of);
  absl::Status ReadModel(const Json& model);
  absl::Status ReadNormalizer(const Json& normalizer, const Json& config);
  absl::Status ReadPostProcessor(const Json& processor);
  absl::StatusOr<int32_t> Lookup(const std::string& entry) const;
  void AddEntry(const std::string& entry, int32_t id);

  void EncodeWords(std::string_view text, size_t limit, std::vector<int32_t>& ids) const;
  void EncodeWord(std::string_view word, std::vector<int32_t>& ids) const;

  Normalizer normalizer_;
  AddedTokens raw_tokens_;
  AddedTokens normalized_tokens_;
  absl::flat_hash_map<std::string, int32_t> entries_;
  absl::flat_hash_map<std::string, int32_t> continuations_;  // Entries less their `##`.
  std::string continuation_prefix_ = "##";
  size_t longest_entry_ = 0;
  size_t max_word_characters_ = 100;
  int32_t unknown_id_ = 0;
  int32_t id_count_ = 0;
  std::vector<int32_t> prefix_;
  std::vector<int32_t> suffix_;
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_TOKENIZER_H_
