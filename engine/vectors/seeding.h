// Greedy k-means++: each centroid is the best of a few points, drawn in proportion to their squared
// distance from the centroids so far.

#ifndef TERCET_ENGINE_VECTORS_SEEDING_H_
#define TERCET_ENGINE_VECTORS_SEEDING_H_

#include <cstdint>
#include <random>
#include <vector>

#include "engine/vectors/points.h"

namespace tercet {

class Seeding {
 public:
  // It works on a sample of a large set.
  Seeding(const Points& points, size_t k, uint64_t seed);

  // Does some milliseconds of work. False once it has all k.
  bool Continue();

  // Rows of the points.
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
  std::mt19937_64 random_;  // The standard fixes its sequence, but no distribution's.
  std::vector<size_t> sample_;
  cpu::RowCodes codes_;
  size_t encoded_ = 0;
  std::vector<double> nearest_;  // Each member's squared distance from the centroids.
  std::vector<size_t> chosen_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_SEEDING_H_
