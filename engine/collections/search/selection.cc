#include "engine/collections/search/selection.h"

#include <algorithm>
#include <utility>

namespace tercet {

void KeepBest(const Hit& hit, size_t k, std::vector<Hit>& heap) {
  if (heap.size() == k) {
    if (!(hit < heap.front())) return;
    std::pop_heap(heap.begin(), heap.end());
    heap.pop_back();
  }
  heap.push_back(hit);
  std::push_heap(heap.begin(), heap.end());
}

Selection::Selection(const float* vector, size_t dimensions, size_t k, float least, size_t patience)
    : vector_(vector),
      dimensions_(dimensions),
      unit_factor_(UnitFactor(vector, dimensions)),
      k_(k),
      patience_(patience),
      least_(least),
      floor_(least) {}

float Selection::CosineWith(ItemRef item) const {
  const double dot = Dot(vector_, item.segment->vector(item.row), dimensions_);
  // Never -0.
  return static_cast<float>(dot * unit_factor_ * item.segment->unit_factor(item.row)) + 0.0F;
}

void Selection::Offer(ItemRef item, float low, float high) {
  if (high < floor()) return;
  candidates_.push_back({item, high});
  if (low > floor()) {
    if (lows_.size() == k_) lows_.pop();
    lows_.push(low);
    if (lows_.size() == k_) Raise(lows_.top());
  }
  if (candidates_.size() >= 2 * k_ + patience_) Rescore();
}

// Computes the candidates' exact cosines. The highest bounds go first, so that the floor soon rules
// out the rest.
void Selection::Rescore() {
  std::erase_if(candidates_, [least = floor()](const Hit& one) { return one.score < least; });
  std::ranges::sort(candidates_, std::greater(), &Hit::score);
  for (size_t i = 0; i < candidates_.size() && candidates_[i].score >= floor(); ++i) {
    const ItemRef next = candidates_[std::min(i + 1, candidates_.size() - 1)].item;
    Prefetch(next.segment->vector(next.row), dimensions_);
    const float cosine = CosineWith(candidates_[i].item);
    if (cosine >= least_) KeepBest({candidates_[i].item, cosine, cosine}, k_, best_);
    if (best_.size() == k_) Raise(best_.front().score);
  }
  candidates_.clear();
}

void Selection::Reset() {
  floor_ = least_;
  lows_ = {};
  candidates_.clear();
  best_.clear();
}

std::vector<Hit> Selection::Finish() {
  Rescore();
  std::sort_heap(best_.begin(), best_.end());
  candidates_ = std::vector<Hit>();
  best_.shrink_to_fit();
  return std::move(best_);
}

}  // namespace tercet
