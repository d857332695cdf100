#include "engine/tokenizer/tokenizer.h"

#include <algorithm>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet::tokenizer {

std::vector<int32_t> Tokenizer::Encode(std::string_view text, size_t limit) const {
  std::vector<int32_t> ids;
  // Gives `between` each stretch of the text that is no added token.
  const auto split = [&](const AddedTokens& added, std::string_view whole, const auto& between) {
    for (size_t at = 0; at < whole.size() && ids.size() < limit;) {
      const AddedTokens::Match match = added.Find(whole, at);
      between(whole.substr(at, match.begin - at));
      if (match.id >= 0) ids.push_back(match.id);
      at = match.end;
    }
  };
  split(raw_tokens_, text, [&](std::string_view raw) {
    split(normalized_tokens_, normalizer_.Apply(raw),
          [&](std::string_view words) { EncodeWords(words, limit, ids); });
  });
  ids.resize(std::min(ids.size(), limit));
  return ids;
}

// Words end at whitespace, and each punctuation mark is a word.
void Tokenizer::EncodeWords(std::string_view text, size_t limit, std::vector<int32_t>& ids) const {
  size_t word = 0;
  for (size_t next = 0; next < text.size();) {
    const size_t at = next;
    const char32_t code = NextCodePoint(text, next);
    const bool punctuation = IsPunctuation(code);
    if (!punctuation && !IsSpace(code)) continue;
    EncodeWord(text.substr(word, at - word), ids);
    if (punctuation) EncodeWord(text.substr(at, next - at), ids);
    if (ids.size() >= limit) return;
    word = next;
  }
  EncodeWord(text.substr(word), ids);
}

// Takes the longest entry that fits, again and again. If none does, the whole word is unknown.
void Tokenizer::EncodeWord(std::string_view word, std::vector<int32_t>& ids) const {
  if (word.size() > max_word_characters_ && CountCodePoints(word) > max_word_characters_)
    return ids.push_back(unknown_id_);
  const size_t first = ids.size();
  for (const auto* table = &entries_; !word.empty(); table = &continuations_) {
    std::string_view piece = Utf8Prefix(word, longest_entry_);
    auto found = table->end();
    while (!piece.empty() && (found = table->find(ToAbsl(piece))) == table->end())
      piece = Utf8Prefix(piece, piece.size() - 1);
    if (piece.empty()) {
      ids.resize(first);
      return ids.push_back(unknown_id_);
    }
    ids.push_back(found->second);
    word.remove_prefix(piece.size());
  }
}

size_t Tokenizer::MedianEntryLength() const {
  std::vector<size_t> lengths;
  lengths.reserve(entries_.size());
  for (const auto& entry : entries_) lengths.push_back(entry.first.size());
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return *middle;
}

}  // namespace tercet::tokenizer
