#include "engine/collections/set_join.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/hash.h"

namespace tercet {
namespace {

// Exact if it is at least `needed`.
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
    : sets_(std::move(sets)), threshold_(threshold), tried_with_(sets_.size(), UINT32_MAX) {}

bool SetJoin::Continue(Groups& groups) {
  const size_t count = sets_.size();
  for (size_t work = 0; work < (1 << 22) && steps_ < 2 * count; ++steps_)
    work += 1 + (steps_ < count ? Count(steps_) : Join(steps_ - count, groups));
  return steps_ < 2 * count;
}

// These two return a measure of their work.
size_t SetJoin::Count(uint32_t item) {
  for (const uint64_t element : sets_[item]) ++counts_[element];
  return 16 * sets_[item].size();
}

size_t SetJoin::Join(uint32_t item, Groups& groups) {
  const std::vector<uint64_t>& set = sets_[item];
  if (set.empty()) return 0;
  // Or many exact copies would take quadratic time.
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
  size_t work = 32 * set.size();
  for (const auto& [count, element] : rarest) {
    if (count == 1) continue;
    std::vector<uint32_t>& holders = holders_[element];
    for (const uint32_t other : holders) {
      if (std::exchange(tried_with_[other], item) == item) continue;
      const auto sizes = static_cast<double>(set.size() + sets_[other].size());
      const size_t needed = AtLeast(threshold_ * sizes / 2);
      const size_t shared = Overlap(set, sets_[other], needed);
      if (shared >= needed)
        groups.Link(other, item, static_cast<float>(2 * static_cast<double>(shared) / sizes));
      work += set.size();
    }
    holders.push_back(item);
  }
  return work;
}

}  // namespace tercet
