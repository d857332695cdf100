// Selects one query's exact best k items, given bounds on their cosines.
//
// Whichever device found the candidates, the host computes their cosines in double precision and
// rounds them to float.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SELECTION_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SELECTION_H_

#include <atomic>
#include <cstddef>
#include <mutex>
#include <queue>
#include <vector>

#include "engine/collections/segment.h"

namespace tercet {

struct Hit {
  // Orders by descending score, then by id.
  bool operator<(const Hit& other) const {
    return score != other.score ? score > other.score : item.id() < other.item.id();
  }

  ItemRef item;
  float score;
  float cosine = 0;
  float keywords = 0;  // BM25
};

// Adds `hit` to a heap that keeps the best `k`, with the worst of them in front.
void KeepBest(const Hit& hit, size_t k, std::vector<Hit>& heap);

class Selection {
 public:
  // `vector` must outlive the selection. No item that scores under `least` is kept. Candidates are
  // rescored once there are `patience` more than twice k.
  Selection(const float* vector, size_t dimensions, size_t k, float least,
            size_t patience = kMostPatience);

  static constexpr size_t kMostPatience = 4096;
  // The most memory that one takes.
  static size_t Bytes(size_t k, size_t patience) {
    return sizeof(Selection) + 2 * (3 * k + patience) * sizeof(Hit);
  }

  size_t k() const { return k_; }
  const float* vector() const { return vector_; }
  float CosineWith(ItemRef item) const;

  // An item whose cosine is under this cannot be among the best. Any thread may ask.
  float floor() const { return floor_.load(std::memory_order_relaxed); }

  // Offers an item whose cosine is in [low, high]. Offer each item at most once. If several threads
  // offer, they must hold mutex().
  void Offer(ItemRef item, float low, float high);
  std::mutex& mutex() { return mutex_; }

  // Forgets all offers.
  void Reset();
  // Returns the hits, best first. The selection must not be used afterwards.
  std::vector<Hit> Finish();

 private:
  void Raise(float floor) {
    floor_.store(std::max(this->floor(), floor), std::memory_order_relaxed);
  }
  void Rescore();

  const float* const vector_;
  const size_t dimensions_;
  const double unit_factor_;
  const size_t k_;
  const size_t patience_;
  const float least_;
  std::atomic<float> floor_;
  std::mutex mutex_;
  // The k highest lower bounds.
  std::priority_queue<float, std::vector<float>, std::greater<>> lows_;
  std::vector<Hit> candidates_;  // Their scores are upper bounds.
  std::vector<Hit> best_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SELECTION_H_
