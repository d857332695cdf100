// The words of code or prose, for keyword search.

#ifndef TERCET_ENGINE_COLLECTIONS_WORDS_H_
#define TERCET_ENGINE_COLLECTIONS_WORDS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

struct sb_stemmer;

namespace tercet {

// Cuts identifiers at underscores, digits and changes of case, lowers them, and keeps their English
// stems. An identifier of several words also counts whole. For one thread at a time.
class WordReader {
 public:
  WordReader();

  // A hash for each word, in order.
  const std::vector<uint64_t>& Read(std::string_view text);

 private:
  void AddIdentifier(std::string_view identifier, std::vector<uint64_t>& out);
  uint64_t Stem(std::string_view word);

  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
  absl::flat_hash_map<uint64_t, std::vector<uint64_t>> known_;  // By identifier.
  std::vector<uint64_t> words_;
};

// Whether a word only holds a sentence together, like "the".
bool IsFiller(uint64_t word);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_WORDS_H_
