// Finds every pair of sets that overlap enough, without trying every pair: with each set's rarest
// elements first, two such sets must share one of their first few.

#ifndef TERCET_ENGINE_COLLECTIONS_SET_JOIN_H_
#define TERCET_ENGINE_COLLECTIONS_SET_JOIN_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/collections/groups.h"

namespace tercet {

class SetJoin {
 public:
  // Likeness is Dice's: twice what two sets share, over the sum of their sizes. `threshold` is in
  // (0, 1]. Each set is sorted, and an empty one matches none.
  SetJoin(std::vector<std::vector<uint64_t>> sets, double threshold);

  // Does some milliseconds of work. False once it has linked all.
  bool Continue(Groups& groups);

 private:
  size_t Count(uint32_t item);
  size_t Join(uint32_t item, Groups& groups);

  const std::vector<std::vector<uint64_t>> sets_;
  const double threshold_;
  size_t steps_ = 0;  // Each set is counted, and then each is joined with those before it.
  absl::flat_hash_map<uint64_t, uint32_t> counts_;
  absl::flat_hash_map<uint64_t, uint32_t> first_alike_;           // By the whole set's hash.
  absl::flat_hash_map<uint64_t, std::vector<uint32_t>> holders_;  // Among their rarest.
  std::vector<uint32_t> tried_with_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SET_JOIN_H_
