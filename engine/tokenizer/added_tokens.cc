#include "engine/tokenizer/added_tokens.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/tokenizer/characters.h"

namespace tercet::tokenizer {
namespace {

bool TouchesWord(std::string_view text, size_t begin, size_t end) {
  if (end < text.size() && IsWordCharacter(Next(text, end))) return true;
  if (begin == 0) return false;
  size_t before = StartBefore(text, begin);
  return IsWordCharacter(Next(text, before));
}

uint16_t PairAt(const char* bytes) {
  uint16_t pair = 0;
  std::memcpy(&pair, bytes, sizeof(pair));
  return pair;
}

}  // namespace

AddedTokens::AddedTokens(std::vector<AddedToken> tokens)
    : tokens_(std::move(tokens)), first_pairs_(1 << 16) {
  std::erase_if(tokens_, [](const AddedToken& token) { return token.content.empty(); });
  std::ranges::reverse(tokens_);  // So that the first of two equal tokens wins.
  std::vector<Trie::Entry> entries;
  for (const AddedToken& token : tokens_) {
    const std::string& text = token.content;
    entries.push_back({text, static_cast<int32_t>(entries.size())});
    if (first_bytes_.find(text[0]) == std::string::npos) first_bytes_ += text[0];
    for (int second = 0; second < (text.size() == 1 ? 256 : 1); ++second) {
      const char pair[] = {text[0], text.size() == 1 ? static_cast<char>(second) : text[1]};
      first_pairs_[PairAt(pair)] = 1;
    }
  }
  trie_ = Trie(std::move(entries));
}

size_t AddedTokens::NextCandidate(std::string_view text, size_t at) const {
  if (first_bytes_.empty()) return text.size();
  if (first_bytes_.size() == 1) return text.find(first_bytes_[0], at);
  const auto starts = [&](size_t i) { return first_pairs_[PairAt(&text[i])]; };
  while (at + 4 < text.size() &&
         (starts(at) | starts(at + 1) | starts(at + 2) | starts(at + 3)) == 0)
    at += 4;
  while (at + 1 < text.size() && starts(at) == 0) ++at;
  return at;
}

AddedTokens::Match AddedTokens::Find(std::string_view text, size_t from) const {
  for (size_t at = from; (at = NextCandidate(text, at)) < text.size();) {
    const Trie::Match match = trie_.Longest(text.substr(at));
    const AddedToken* token = match.length > 0 ? &tokens_[match.value] : nullptr;
    if (token != nullptr && (!token->single_word || !TouchesWord(text, at, at + match.length)))
      return {at, at + match.length, token};
    at += std::max<size_t>(match.length, 1);
  }
  return {text.size(), text.size(), nullptr};
}

}  // namespace tercet::tokenizer
