// Caches the tokens of words. Code repeats a few thousand words, so nearly every lookup hits.

#ifndef TERCET_ENGINE_TOKENIZER_WORD_CACHE_H_
#define TERCET_ENGINE_TOKENIZER_WORD_CACHE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/tokenizer/word_model.h"

namespace tercet::tokenizer {

// For one thread at a time. It holds about 4 MB at most.
class WordCache {
 public:
  static constexpr size_t kSlotBytes = 15;
  static constexpr size_t kSlotPieces = 4;

  using Key = std::array<uint64_t, 2>;

  // A short word and its pieces, in half a cache line.
  struct alignas(32) Slot {
    size_t count() const { return pieces[0] >> 28; }

    uint64_t key[2];               // Its bytes, with its length in the last.
    uint32_t pieces[kSlotPieces];  // 24 bits of id and 4 of end. The first has the count on top.
  };

  explicit WordCache(const WordModel& model) : model_(model), slots_(size_t{1} << kSlotBits) {}

  // The slot for a word. Locating a run of words before reading any overlaps their cache misses.
  struct Probe {
    // False unless Encode has lately seen the word, and it fits a slot.
    bool found() const { return ((slot->key[0] ^ key[0]) | (slot->key[1] ^ key[1])) == 0; }

    Key key;
    const Slot* slot;
  };

  // It may read past the word, but not past `limit`.
  Probe Locate(const char* word, size_t size, const char* limit) const {
    const Key key = KeyOf(word, std::min(size, kSlotBytes + 1), limit);
    const Slot* slot = &slots_[IndexOf(key)];
    __builtin_prefetch(slot);
    return {key, slot};
  }

  // Valid until the next call.
  std::span<const Piece> Encode(std::string_view word);

 private:
  static constexpr int kSlotBits = 16;

  static Key KeyOf(const char* word, size_t size, const char* limit) {
    static constexpr uint64_t kMask[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    Key key = {};
    Key mask;
    if (limit - word >= 16) [[likely]] {
      std::memcpy(key.data(), word, sizeof(key));
    } else {
      key = Padded(word, size);
    }
    std::memcpy(mask.data(), reinterpret_cast<const char*>(kMask) + sizeof(mask) - size,
                sizeof(mask));
    return {key[0] & mask[0], (key[1] & mask[1]) | size << 56};
  }
  static Key Padded(const char* word, size_t size);
  static size_t IndexOf(Key key) {
    return (key[0] * 0x9E3779B97F4A7C15 + key[1] * 0xC2B2AE3D27D4EB4F) >> (64 - kSlotBits);
  }

  const WordModel& model_;
  std::vector<Slot> slots_;
  // The overflow map: words that fit no slot, as ranges of `pieces_`.
  absl::flat_hash_map<std::string, std::array<uint32_t, 2>> known_;
  std::vector<Piece> pieces_;
  // Entries of `pieces_` past this belong to the latest word, and are not cached.
  uint32_t kept_ = 0;
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_WORD_CACHE_H_
