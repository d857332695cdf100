#include "engine/tokenizer/trie.h"

#include <queue>

namespace tercet::tokenizer {

Trie::Trie(std::vector<Entry> entries) {
  std::ranges::stable_sort(entries, {}, &Entry::text);
  struct Branch {
    size_t begin;  // The entries below a node.
    size_t end;
    size_t depth;
  };
  std::queue<Branch> waiting({{0, entries.size(), 0}});
  for (labels_.push_back(0); !waiting.empty(); waiting.pop()) {
    Branch rest = waiting.front();
    Node node = {static_cast<uint32_t>(labels_.size()), -1};
    for (; rest.begin < rest.end && entries[rest.begin].text.size() == rest.depth; ++rest.begin)
      node.value = entries[rest.begin].value;
    nodes_.push_back(node);
    while (rest.begin < rest.end) {
      const size_t first = rest.begin;
      const char byte = entries[first].text[rest.depth];
      while (rest.begin < rest.end && entries[rest.begin].text[rest.depth] == byte) ++rest.begin;
      if (rest.depth == 0) roots_[static_cast<uint8_t>(byte)] = labels_.size();
      labels_.push_back(byte);
      waiting.push({first, rest.begin, rest.depth + 1});
    }
  }
  nodes_.push_back({static_cast<uint32_t>(labels_.size()), -1});
  nodes_.shrink_to_fit();
}

}  // namespace tercet::tokenizer
