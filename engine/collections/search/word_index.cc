#include "engine/collections/search/word_index.h"

#include <numeric>
#include <utility>

#include "engine/collections/search/words.h"

namespace tercet {

WordIndex::WordIndex(size_t rows, absl::FunctionRef<std::string_view(size_t)> text_of) {
  WordReader reader;
  // Each posting with its word's number, in order of row.
  std::vector<std::pair<uint32_t, Posting>> found;
  std::vector<size_t> latest;  // Each word's last place in `found`.
  for (size_t row = 0; row < rows; ++row) {
    const std::vector<uint64_t>& words = reader.Read(text_of(row));
    if (words.empty()) continue;
    lengths_.resize(rows);
    lengths_[row] = words.size();
    for (const uint64_t word : words) {
      const auto [entry, is_new] = numbers_.try_emplace(word, latest.size());
      const uint32_t number = entry->second;
      if (is_new) latest.push_back(0);
      if (is_new || found[latest[number]].second.row != row) {
        latest[number] = found.size();
        found.push_back({number, {static_cast<uint16_t>(row), 0}});
      }
      if (uint16_t& count = found[latest[number]].second.count; count < UINT16_MAX) ++count;
    }
  }
  starts_.resize(latest.size() + 1);
  for (const auto& [number, posting] : found) ++starts_[number];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  postings_.resize(found.size());
  for (auto one = found.rbegin(); one != found.rend(); ++one)
    postings_[--starts_[one->first]] = one->second;
}

std::span<const WordIndex::Posting> WordIndex::Find(uint64_t word) const {
  const auto found = numbers_.find(word);
  if (found == numbers_.end()) return {};
  return {postings_.data() + starts_[found->second], postings_.data() + starts_[found->second + 1]};
}

size_t WordIndex::bytes() const {
  return 17 * numbers_.capacity() + 4 * (starts_.size() + postings_.size() + lengths_.size());
}

}  // namespace tercet
