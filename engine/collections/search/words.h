// The words of code or prose, for keyword search.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_WORDS_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_WORDS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

struct sb_stemmer;

namespace tercet {

// Splits identifiers at underscores, digits and changes of case, and keeps the lower-case English
// stem of each word. An identifier of several words also counts as a whole. One thread at a time
// may use it.
class WordReader {
 public:
  WordReader();

  // A hash for each word, in order.
  const std::vector<uint64_t>& Read(std::string_view text);

  // The same words, as text.
  std::vector<std::string> Stems(std::string_view text);

 private:
  std::string Stem(std::string_view word);
  void AddStems(std::string_view identifier, std::vector<std::string>& out);

  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
  // The words of each identifier seen so far, by its hash.
  absl::flat_hash_map<uint64_t, std::vector<uint64_t>> known_;
  std::vector<uint64_t> words_;
};

struct QueryWord {
  uint64_t whole;
  // Hashes of its prefixes of three letters or more, such as "dict" for "dictionary".
  std::vector<uint64_t> abbreviations;
};

// The query's distinct words. Stop words are kept, since `to_json` and `from_json` differ in
// nothing else.
std::vector<QueryWord> QueryWords(std::string_view query);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_WORDS_H_
