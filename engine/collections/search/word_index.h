// An inverted index: which rows of a segment contain each word.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_WORD_INDEX_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_WORD_INDEX_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

namespace tercet {

class WordIndex {
 public:
  struct Posting {
    uint16_t row;
    uint16_t count;
  };

  WordIndex(size_t rows, absl::FunctionRef<std::string_view(size_t row)> text_of);

  std::span<const Posting> Find(uint64_t word) const;
  // How many words the row has.
  uint32_t length(size_t row) const { return lengths_.empty() ? 0 : lengths_[row]; }
  size_t bytes() const;

 private:
  absl::flat_hash_map<uint64_t, uint32_t> numbers_;
  std::vector<uint32_t> starts_;  // Where each word's postings begin, by the word's number.
  std::vector<Posting> postings_;
  std::vector<uint32_t> lengths_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_WORD_INDEX_H_
