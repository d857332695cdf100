// Finds every pair of sets that overlap enough, without trying every pair: with each set's rarest
// elements first, two such sets must share one of their first few. The pairs that do still grow as
// the square, so two bounds rule out nearly all of them without a look at their elements.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_SET_JOIN_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_SET_JOIN_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/collections/duplicates/groups.h"

namespace tercet {

class SetJoin {
 public:
  // Likeness is Dice's: twice what two sets share, over the sum of their sizes. `threshold` is in
  // (0, 1]. Each set is sorted, and an empty one matches none.
  SetJoin(std::vector<std::vector<uint64_t>> sets, double threshold);

  // Does some milliseconds of work. False once it has linked all.
  bool Continue(Groups& groups);

 private:
  // Each element flips one bit, so two sets differ in at least as many elements as these in bits.
  using Signature = std::array<uint64_t, 4>;
  // A set that has some element among its rarest.
  struct Holder {
    uint32_t item;
    uint32_t size;
    uint32_t rest;  // How many of its elements are that one, or follow it.
  };

  bool MayShare(uint32_t a, uint32_t b, size_t sizes, size_t needed) const;
  size_t Count(uint32_t item);
  size_t Join(uint32_t item, Groups& groups);

  const std::vector<std::vector<uint64_t>> sets_;
  const double threshold_;
  size_t steps_ = 0;  // Each set is counted, and then each is joined with those before it.
  absl::flat_hash_map<uint64_t, uint32_t> counts_;
  absl::flat_hash_map<uint64_t, uint32_t> first_alike_;  // By the whole set's hash.
  absl::flat_hash_map<uint64_t, std::vector<Holder>> holders_;
  std::vector<Signature> signatures_;
  std::vector<uint32_t> tried_with_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_SET_JOIN_H_
