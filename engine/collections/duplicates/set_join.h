// Finds every pair of similar sets without trying every pair, by prefix filtering: with each set's
// rarest elements first, two similar sets must share one of their first few. The number of such
// candidate pairs still grows quadratically, so two bounds rule out nearly all of them without
// reading their elements. A set that has joined a group tries only a few more of its members, so
// many near-copies take linear time.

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
  // Similarity is the Dice coefficient: twice the size of the intersection, over the sum of the
  // sizes. `threshold` is in (0, 1]. Each set is sorted, and an empty one matches nothing.
  SetJoin(std::vector<std::vector<uint64_t>> sets, double threshold);

  // Does some milliseconds of work. Returns false once every similar pair is in one of `groups`.
  bool Continue(Groups& groups);

 private:
  // Each element flips one bit, so two sets differ in at least as many elements as their signatures
  // do in bits.
  using Signature = std::array<uint64_t, 4>;
  // A set that has some element among its rarest.
  struct Posting {
    uint32_t item;
    uint32_t size;
    uint32_t rest;  // How many of its elements are that one, or follow it.
  };

  // The postings of one element whose sets are in one group.
  using Bucket = std::vector<Posting>;

  size_t TryBucket(const Posting& own, const Bucket& bucket, Groups& groups);
  static void AddPosting(const Posting& own, std::vector<Bucket>& buckets, Groups& groups);
  bool MayShare(uint32_t a, uint32_t b, size_t sizes, size_t needed) const;
  size_t Count(uint32_t item);
  size_t Join(uint32_t item, Groups& groups);

  const std::vector<std::vector<uint64_t>> sets_;
  const double threshold_;
  size_t steps_ = 0;  // Each set is counted, and then each is joined with those before it.
  absl::flat_hash_map<uint64_t, uint32_t> counts_;
  // The first item with each whole set, by the set's hash.
  absl::flat_hash_map<uint64_t, uint32_t> first_alike_;
  absl::flat_hash_map<uint64_t, std::vector<Bucket>> postings_;
  std::vector<Signature> signatures_;
  std::vector<uint32_t> tried_with_;
  size_t tries_in_group_ = 0;  // By the set that is being joined.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_SET_JOIN_H_
