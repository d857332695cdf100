#include "client/lib/compare/pairing.h"

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

namespace tercet::compare {

Pairing PairByKey(const std::vector<std::string>& expected,
                  const std::vector<std::string>& actual) {
  struct Uses {
    absl::InlinedVector<size_t, 1> actual;
    size_t expected = 0;
  };
  absl::flat_hash_map<std::string_view, Uses> uses;
  Pairing pairing;
  for (size_t i = 0; i < actual.size(); ++i) {
    auto& places = uses[actual[i]].actual;
    if (!places.empty()) pairing.repeated[1].push_back(i);
    places.push_back(i);
  }
  std::vector<bool> paired(actual.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    Uses& key = uses[expected[i]];
    if (key.expected > 0) pairing.repeated[0].push_back(i);
    if (key.expected < key.actual.size()) {
      pairing.pairs.emplace_back(i, key.actual[key.expected]);
      paired[key.actual[key.expected]] = true;
    } else {
      pairing.missing.push_back(i);
    }
    ++key.expected;
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!paired[i]) pairing.extra.push_back(i);
  }
  return pairing;
}

}  // namespace tercet::compare
