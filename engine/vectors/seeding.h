// Greedy k-means++: each centroid is the best of a few points, drawn in proportion to their squared
// distance from the centroids so far.

#ifndef TERCET_ENGINE_VECTORS_SEEDING_H_
#define TERCET_ENGINE_VECTORS_SEEDING_H_

#include <cstdint>
#include <random>
#include <vector>

#include "engine/vectors/points.h"
#include "kernels/screen.h"

namespace tercet {

class Seeding {
 public:
  // If there are many points, it chooses from a sample of them.
  Seeding(const Points& points, size_t k, uint64_t seed);

  // Does some milliseconds of work. Returns false once all k centroids are chosen.
  bool Continue();

  // The indices of the points that were chosen as centroids.
  const std::vector<size_t>& chosen() const { return chosen_; }

 private:
  struct Gain {
    uint32_t member;
    double distance;
  };

  double Uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  size_t UniformBelow(size_t count) {
    return static_cast<size_t>(Uniform() * static_cast<double>(count));
  }
  std::vector<size_t> DrawTrials();
  void ChooseNext();

  const Points& points_;
  const size_t k_;
  const size_t trials_;
  // C++ fixes this generator's sequence, but no distribution's, hence Uniform.
  std::mt19937_64 random_;
  std::vector<size_t> sample_;
  RowCodes codes_;
  size_t encoded_ = 0;
  std::vector<double> nearest_;  // Each sampled point's squared distance from its nearest centroid.
  std::vector<size_t> chosen_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_SEEDING_H_
