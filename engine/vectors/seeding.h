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

// The random choices of a seeding, which are the same on every device.
class SeedingDraws {
 public:
  SeedingDraws(size_t points, size_t k, uint64_t seed);

  // The next number in [0, 1). Each centroid after the first takes one for each of its trials.
  double Uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

  size_t trials;
  std::vector<int32_t> sample;  // The points to choose from: all of them, unless there are many.
  size_t first;                 // The member of the sample that is the first centroid.

 private:
  size_t UniformBelow(size_t count) {
    return static_cast<size_t>(Uniform() * static_cast<double>(count));
  }

  // C++ fixes this generator's sequence, but no distribution's, hence Uniform.
  std::mt19937_64 random_;
};

// On the CPU. kernels/cuda/k_means_seeding.cu chooses the same points.
class Seeding {
 public:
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

  std::vector<size_t> DrawTrials();
  void ChooseNext();

  const Points& points_;
  const size_t k_;
  SeedingDraws draws_;
  const std::vector<int32_t>& sample_ = draws_.sample;
  RowCodes codes_;
  size_t encoded_ = 0;
  std::vector<double> nearest_;  // Each sampled point's squared distance from its nearest centroid.
  std::vector<size_t> chosen_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_SEEDING_H_
