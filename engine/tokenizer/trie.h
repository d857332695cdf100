// Finds the entries of a vocabulary that a text begins with.

#ifndef TERCET_ENGINE_TOKENIZER_TRIE_H_
#define TERCET_ENGINE_TOKENIZER_TRIE_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::tokenizer {

class Trie {
 public:
  struct Entry {
    std::string text;
    int32_t value;  // Not negative.
  };

  // If entries have the same text, the last wins.
  explicit Trie(std::vector<Entry> entries = {});

  // Calls found(length, value) for each entry that is a prefix of `text`, shortest first.
  template <typename Found>
  void ForEachPrefix(std::string_view text, const Found& found) const {
    uint32_t node = text.empty() ? 0 : roots_[static_cast<uint8_t>(text[0])];
    for (size_t length = 1; node != 0; ++length) {
      if (nodes_[node].value >= 0) found(length, nodes_[node].value);
      node = length < text.size() ? Child(node, text[length]) : 0;
    }
  }

  struct Match {
    size_t length = 0;
    int32_t value = -1;
  };
  Match Longest(std::string_view text) const {
    Match match;
    ForEachPrefix(text, [&](size_t length, int32_t value) { match = {length, value}; });
    return match;
  }

  // -1 if `text` is no entry.
  int32_t Find(std::string_view text) const {
    const Match match = Longest(text);
    return match.length == text.size() ? match.value : -1;
  }

 private:
  // Nodes are in breadth-first order, so a node's children end where the next one's begin.
  struct Node {
    uint32_t children;
    int32_t value;
  };

  uint32_t Child(uint32_t node, char byte) const {
    const char* begin = labels_.data() + nodes_[node].children;
    const char* end = labels_.data() + nodes_[node + 1].children;
    if (begin < end && *begin == byte) return begin - labels_.data();
    const char* found = std::char_traits<char>::find(begin, end - begin, byte);
    return found == nullptr ? 0 : found - labels_.data();
  }

  std::vector<Node> nodes_;
  std::string labels_;  // The byte that leads to each node.
  uint32_t roots_[256] = {};
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_TRIE_H_
