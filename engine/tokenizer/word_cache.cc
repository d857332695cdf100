#include "engine/tokenizer/word_cache.h"

#include "base/status.h"

namespace tercet::tokenizer {
namespace {

constexpr size_t kLongestWord = 128;
constexpr size_t kMostWords = 28'000;  // Just under where the map would double.
constexpr size_t kMostPieces = 120'000;

}  // namespace

std::span<const Piece> WordCache::Encode(std::string_view word) {
  if (known_.size() >= kMostWords || pieces_.size() >= kMostPieces) {
    known_.clear();
    pieces_ = std::vector<Piece>();
  }
  const auto found = word.size() <= kLongestWord ? known_.find(ToAbsl(word)) : known_.end();
  const uint32_t first = found != known_.end() ? found->second[0] : pieces_.size();
  if (found == known_.end()) model_.Encode(word, pieces_);
  const uint32_t count = found != known_.end() ? found->second[1] : pieces_.size() - first;
  if (found == known_.end() && word.size() <= kLongestWord) known_[ToAbsl(word)] = {first, count};

  const std::span<const Piece> pieces = std::span(pieces_).subspan(first, count);
  if (word.size() > kSlotBytes || count > kSlotPieces) return pieces;
  char padded[sizeof(Key)] = {};
  word.copy(padded, word.size());
  const Key key = KeyOf(padded, word.size());
  Slot& slot = slots_[IndexOf(key)] = {{key[0], key[1]}, {count << 28}};
  for (size_t i = 0; i < count; ++i) slot.pieces[i] |= pieces[i].id | pieces[i].end << 24;
  return pieces;
}

}  // namespace tercet::tokenizer
