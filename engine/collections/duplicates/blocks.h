// Finds runs of lines that are copied from one item into another.
//
// A window is the shortest run from some line that is long enough to count. Equal windows are found
// by their hashes, and each is paired only with the first of its kind, so time is linear.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_BLOCKS_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_BLOCKS_H_

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tercet {

// Lines count from 0 within the item, and both are included.
struct Block {
  auto operator<=>(const Block&) const = default;

  uint32_t item;
  uint32_t first_line;
  uint32_t last_line;
};

struct Window {
  uint64_t hash;  // It stays the same if variables are renamed.
  uint32_t first_line;
  uint32_t last_line;
};

// The windows of a text, in order. Lines of one shape count once towards `min_tokens`, so that a
// table is no block.
std::vector<Window> Windows(std::string_view text, size_t min_tokens);

// `windows` has each item's. Each group begins with the block that the others equal.
std::vector<std::vector<Block>> CopiedBlocks(const std::vector<std::vector<Window>>& windows);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_BLOCKS_H_
