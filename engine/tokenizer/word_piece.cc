#include <utility>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/word_model.h"

namespace tercet::tokenizer {
namespace {

class WordPiece : public WordModel {
 public:
  WordPiece(const Json& json, Vocabulary vocabulary, const std::string& unknown)
      : max_characters_(json["max_input_chars_per_word"].Int().value_or(100)) {
    const std::string prefix = json["continuing_subword_prefix"].String("##");
    Vocabulary later;
    for (const auto& [text, id] : vocabulary) {
      if (text.starts_with(prefix)) later.push_back({text.substr(prefix.size()), id});
    }
    continuations_ = Trie(std::move(later));
    beginnings_ = Trie(std::move(vocabulary));
    unknown_id_ = beginnings_.Find(unknown);
  }

  // Takes the longest entry that fits, again and again. If none does, the whole word is unknown.
  void Encode(std::string_view word, std::vector<Piece>& out) const override {
    const size_t first = out.size();
    bool known = word.size() <= max_characters_ || CountCodePoints(word) <= max_characters_;
    for (uint32_t at = 0; known && at < word.size();) {
      const Trie::Match match = (at == 0 ? beginnings_ : continuations_).Longest(word.substr(at));
      at += match.length;
      out.push_back({match.value, at});
      known = match.length > 0;
    }
    if (known) return;
    out.resize(first);
    out.push_back({unknown_id_, static_cast<uint32_t>(word.size())});
  }

 private:
  const size_t max_characters_;
  Trie beginnings_;
  Trie continuations_;  // Entries less their `##`.
};

}  // namespace

WordModelOr NewWordPiece(const Json& json, Vocabulary vocabulary, const std::string& unknown) {
  auto model = std::make_unique<const WordPiece>(json, std::move(vocabulary), unknown);
  if (model->unknown_id() < 0) return Invalid("the vocabulary lacks '", unknown, "'");
  return model;
}

}  // namespace tercet::tokenizer
