// WordPiece, byte-level BPE and Unigram, with the ids of Hugging Face's `tokenizers`.

#ifndef TERCET_ENGINE_TOKENIZER_TOKENIZER_H_
#define TERCET_ENGINE_TOKENIZER_TOKENIZER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "engine/tokenizer/added_tokens.h"
#include "engine/tokenizer/normalizer.h"
#include "engine/tokenizer/pre_tokenizer.h"
#include "engine/tokenizer/word_model.h"

namespace tercet::tokenizer {

// The most that can be encoded. Offsets are 32-bit, and a normal form can be 11 times as long.
inline constexpr size_t kMaxTextBytes = size_t{128} << 20;

// Its const methods are thread-safe.
class Tokenizer {
 public:
  // From a tokenizer.json and a tokenizer_config.json. A step that is not supported is refused
  // by name. The file's padding and truncation are ignored. `lowercase` overrules both files.
  static absl::StatusOr<std::unique_ptr<Tokenizer>> FromJson(const Json& file, const Json& config,
                                                             bool lowercase = false);

  // BERT's tokenizer, from the lines of a vocab.txt.
  static absl::StatusOr<std::unique_ptr<Tokenizer>> FromVocabulary(
      std::span<const std::string> entries, const Json& config, bool lowercase = false);

  // Returns the first `limit` ids of `text`, which is valid UTF-8. Unless `offsets` is null, it
  // gets each token's byte range in the text, widened to whole characters.
  std::vector<int32_t> Encode(std::string_view text, size_t limit = SIZE_MAX,
                              std::vector<Span>* offsets = nullptr,
                              bool add_special_tokens = false) const;

  // The special tokens that go before and after a text.
  const std::vector<int32_t>& prefix() const { return prefix_; }
  const std::vector<int32_t>& suffix() const { return suffix_; }
  // Those that go between the texts of a pair. They are empty if it cannot make pairs.
  struct Separator {
    std::vector<int32_t> ids;
    bool has_types = false;  // The tokens after these have type 1.
  };
  const Separator& separator() const { return separator_; }
  int32_t unknown_id() const { return model_->unknown_id(); }
  // One more than the largest id.
  int32_t id_count() const { return id_count_; }
  // The median length of the vocabulary's entries, in characters.
  size_t median_entry_length() const { return median_entry_length_; }

 private:
  class Encoder;

  Tokenizer();
  absl::StatusOr<int32_t> ReadId(const Json& id, std::string_view of);
  absl::Status ReadModel(const Json& json);
  absl::Status Measure(const Vocabulary& vocabulary);
  absl::Status ReadPostProcessor(const Json& json, const Json& config);
  absl::Status ReadTemplate(const Json& json);
  void ReadPairTemplate(const Json& json);
  void SetAddedTokens(std::vector<AddedToken> tokens);

  AddedTokens raw_tokens_;
  Normalizer normalizer_;
  AddedTokens normalized_tokens_;
  PreTokenizer pre_tokenizer_;
  std::unique_ptr<const WordModel> model_;
  std::vector<int32_t> prefix_;
  std::vector<int32_t> suffix_;
  Separator separator_;
  bool trims_offsets_ = false;      // Offsets leave out a token's spaces,
  bool keeps_first_space_ = false;  // except a space that begins the text.
  int32_t id_count_ = 0;
  size_t median_entry_length_ = 0;
  uint64_t serial_;  // Identifies this tokenizer. Unlike its address, it is never reused.
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_TOKENIZER_H_
