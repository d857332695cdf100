#include "engine/tokenizer/word_cache.h"

#include <utility>

#include "base/status.h"

namespace tercet::tokenizer {
namespace {

// The lengths of the words in the overflow map. Nearly all shorter words fit a slot.
constexpr size_t kShortestWord = 10;
constexpr size_t kLongestWord = 128;
constexpr size_t kMaxWords = 14'000;  // Just under where the map would double.
constexpr size_t kMaxPieces = 100'000;

}  // namespace

WordCache::Key WordCache::Padded(const char* word, size_t size) {
  Key key = {};
  std::memcpy(key.data(), word, size);
  return key;
}

std::span<const Piece> WordCache::Encode(std::string_view word) {
  if (known_.size() >= kMaxWords || pieces_.size() >= kMaxPieces) {
    known_.clear();
    kept_ = 0;
    pieces_ = std::vector<Piece>();
  }
  const bool keeps = word.size() >= kShortestWord && word.size() <= kLongestWord;
  if (const auto found = keeps ? known_.find(ToAbsl(word)) : known_.end(); found != known_.end())
    return std::span(pieces_).subspan(found->second[0], found->second[1]);
  pieces_.resize(kept_);
  model_.Encode(word, pieces_);
  const std::span<const Piece> pieces = std::span(pieces_).subspan(kept_);
  const auto count = static_cast<uint32_t>(pieces.size());
  if (word.size() > kSlotBytes || count > kSlotPieces) {
    if (keeps) known_[ToAbsl(word)] = {std::exchange(kept_, kept_ + count), count};
    return pieces;
  }
  const Key key = KeyOf(word.data(), word.size(), word.data() + word.size());
  Slot& slot = slots_[IndexOf(key)] = {{key[0], key[1]}, {count << 28}};
  for (size_t i = 0; i < count; ++i) slot.pieces[i] |= pieces[i].id | pieces[i].end << 24;
  return pieces;
}

}  // namespace tercet::tokenizer
