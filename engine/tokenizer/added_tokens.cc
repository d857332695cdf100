#include "engine/tokenizer/added_tokens.h"

#include <algorithm>
#include <functional>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/characters.h"

namespace tercet::tokenizer {
namespace {

bool TouchesWord(std::string_view text, size_t begin, size_t end) {
  if (end < text.size() && IsWordCharacter(NextCodePoint(text, end))) return true;
  if (begin == 0) return false;
  size_t before = Utf8Prefix(text, begin - 1).size();
  return IsWordCharacter(NextCodePoint(text, before));
}

}  // namespace

void AddedTokens::Add(const std::string& content, int32_t id, bool single_word) {
  if (content.empty()) return;
  tokens_.try_emplace(content, Token{id, single_word});
  std::vector<size_t>& lengths = lengths_[static_cast<uint8_t>(content[0])];
  const auto place = std::ranges::lower_bound(lengths, content.size(), std::greater());
  if (place == lengths.end() || *place != content.size()) lengths.insert(place, content.size());
}

AddedTokens::Match AddedTokens::Find(std::string_view text, size_t from) const {
  for (size_t at = from; at < text.size() && !tokens_.empty(); ++at) {
    for (const size_t length : lengths_[static_cast<uint8_t>(text[at])]) {
      if (at + length > text.size()) continue;
      const auto found = tokens_.find(ToAbsl(text.substr(at, length)));
      if (found == tokens_.end()) continue;
      if (!found->second.single_word || !TouchesWord(text, at, at + length))
        return {at, at + length, found->second.id};
      at += length - 1;
      break;
    }
  }
  return {text.size(), text.size(), -1};
}

}  // namespace tercet::tokenizer
