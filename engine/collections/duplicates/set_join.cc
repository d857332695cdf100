#include "engine/collections/duplicates/set_join.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/hash.h"

namespace tercet {
namespace {

// How many members of its own group a set is compared with, in search of its nearest.
constexpr size_t kMaxTriesInGroup = 64;

// The size of the intersection. It stops early once `needed` is out of reach.
size_t Overlap(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b, size_t needed) {
  size_t shared = 0;
  for (size_t i = 0, j = 0;
       i < a.size() && j < b.size() && shared + std::min(a.size() - i, b.size() - j) >= needed;) {
    const uint64_t x = a[i];
    const uint64_t y = b[j];
    shared += x == y ? 1 : 0;
    i += x <= y ? 1 : 0;
    j += y <= x ? 1 : 0;
  }
  return shared;
}

size_t AtLeast(double count) { return static_cast<size_t>(std::max(1.0, std::ceil(count - 1e-9))); }

}  // namespace

SetJoin::SetJoin(std::vector<std::vector<uint64_t>> sets, double threshold)
    : sets_(std::move(sets)),
      threshold_(threshold),
      signatures_(sets_.size()),
      tried_with_(sets_.size(), UINT32_MAX) {}

bool SetJoin::Continue(Groups& groups) {
  const size_t count = sets_.size();
  for (size_t work = 0; work < (1 << 22) && steps_ < 2 * count; ++steps_)
    work += 1 + (steps_ < count ? Count(steps_) : Join(steps_ - count, groups));
  return steps_ < 2 * count;
}

bool SetJoin::MayShare(uint32_t a, uint32_t b, size_t sizes, size_t needed) const {
  size_t unshared = 0;
  for (size_t i = 0; i < signatures_[a].size(); ++i)
    unshared += std::popcount(signatures_[a][i] ^ signatures_[b][i]);
  return unshared + 2 * needed <= sizes;
}

// Count and Join return a measure of the work that they did.
size_t SetJoin::Count(uint32_t item) {
  for (const uint64_t element : sets_[item]) {
    ++counts_[element];
    signatures_[item][element / 64 % Signature().size()] ^= uint64_t{1} << element % 64;
  }
  return 16 * sets_[item].size();
}

size_t SetJoin::Join(uint32_t item, Groups& groups) {
  const std::vector<uint64_t>& set = sets_[item];
  if (set.empty()) return 0;
  // An exact copy is linked only to the first, since many copies would take quadratic time.
  const uint32_t first =
      first_alike_
          .try_emplace(Hash({reinterpret_cast<const char*>(set.data()), 8 * set.size()}), item)
          .first->second;
  if (first != item && sets_[first] == set) {
    groups.Link(first, item, 1);
    return set.size();
  }
  std::vector<std::pair<uint32_t, uint64_t>> rarest;
  rarest.reserve(set.size());
  for (const uint64_t element : set) rarest.emplace_back(counts_[element], element);
  std::ranges::sort(rarest);
  rarest.resize(set.size() -
                AtLeast(static_cast<double>(set.size()) * threshold_ / (2 - threshold_)) + 1);
  tries_in_group_ = 0;
  size_t work = 32 * set.size();
  const auto size = static_cast<uint32_t>(set.size());
  for (uint32_t at = 0; at < rarest.size(); ++at) {
    const auto [count, element] = rarest[at];
    if (count == 1) continue;
    const Posting own = {item, size, size - at};
    std::vector<Bucket>& buckets = postings_[element];
    for (const Bucket& bucket : buckets) work += TryBucket(own, bucket, groups);
    AddPosting(own, buckets, groups);
  }
  return work;
}

size_t SetJoin::TryBucket(const Posting& own, const Bucket& bucket, Groups& groups) {
  size_t work = 1;
  bool in_group = groups.Root(own.item) == groups.Root(bucket[0].item);
  for (auto other = bucket.rbegin(); other != bucket.rend(); ++other, ++work) {
    if (in_group && tries_in_group_ >= kMaxTriesInGroup) break;
    if (tried_with_[other->item] == own.item) continue;
    tries_in_group_ += in_group ? 1 : 0;
    const size_t sizes = own.size + other->size;
    const size_t needed = AtLeast(threshold_ * static_cast<double>(sizes) / 2);
    // Two sets meet first at the rarest element that they share, so they share none before it.
    tried_with_[other->item] = own.item;
    if (std::min(own.rest, other->rest) < needed || !MayShare(own.item, other->item, sizes, needed))
      continue;
    const size_t shared = Overlap(sets_[own.item], sets_[other->item], needed);
    work += own.size;
    if (shared < needed) continue;
    groups.Link(other->item, own.item,
                static_cast<float>(2 * static_cast<double>(shared) / static_cast<double>(sizes)));
    in_group = true;
  }
  return work;
}

// The buckets of the set's group become one.
void SetJoin::AddPosting(const Posting& own, std::vector<Bucket>& buckets, Groups& groups) {
  const uint32_t root = groups.Root(own.item);
  Bucket merged;
  for (Bucket& bucket : buckets) {
    if (groups.Root(bucket[0].item) != root) continue;
    if (bucket.size() > merged.size()) merged.swap(bucket);
    merged.insert(merged.end(), bucket.begin(), bucket.end());
    bucket.clear();
  }
  std::erase_if(buckets, [](const Bucket& bucket) { return bucket.empty(); });
  merged.push_back(own);
  buckets.push_back(std::move(merged));
}

}  // namespace tercet
