// The steps of k-means, on arrays that stay in the device's memory. Only a GPU has this op.
//
// Approximate scores only rule centroids out. Whatever decides a result is computed in double
// precision, in the host's order of addition, so a GPU gives the same bits as the CPU.

#ifndef TERCET_KERNELS_OPS_K_MEANS_H_
#define TERCET_KERNELS_OPS_K_MEANS_H_

#include <cstddef>
#include <cstdint>

#include "kernels/host_device.h"

namespace tercet {

// Seeding sums over its sample in runs of this many points: within each run, and then across them.
inline constexpr int kSeedingRun = 32;

// Draws one of `count` points in proportion to its weight. `uniform` is in [0, 1).
TERCET_HD inline int DrawByWeight(const double* weights, const double* run_sums, int count,
                                  double uniform) {
  const int runs = (count + kSeedingRun - 1) / kSeedingRun;
  double total = 0;
  for (int run = 0; run < runs; ++run) total += run_sums[run];
  const double target = uniform * total;
  double before = 0;
  int run = 0;
  while (run < runs && before + run_sums[run] <= target) before += run_sums[run++];
  double within = 0;
  for (int i = run * kSeedingRun; i < count; ++i) {
    within += weights[i];
    if (before + within > target) return i;
  }
  return count - 1;
}

// Whether a squared distance may be under `limit`, given `rough`, the same sum taken in float32.
TERCET_HD inline bool MayBeNearer(float rough, int dimensions, double limit) {
  return rough * (1 - static_cast<float>(dimensions + 8) * 0x1.01p-23F) - 1e-29F < limit;
}

struct KMeansStep {
  enum Kind : uint8_t {
    kPrepare,  // Once the points, the centre and the sample have been uploaded.
    kSeed,     // Chooses centroid `chosen`, by greedy k-means++.
    kMove,     // Moves each centroid to the mean of its points.
    kAssign,   // Labels each point with its nearest centroid.
    kMeasure,  // Sets `distances`.
  };

  // Vectors less the centre, times `scale`, in float16.
  struct Rounded {
    uint16_t* halves;  // [any, padded_dimensions()]
    float* norms;      // Upper bounds.
  };

  struct Cluster {
    double move;        // How far kMove moved its centroid, squared.
    uint32_t size;      // After kAssign.
    uint32_t arrivals;  // How many of those points were not in it at the last kMove.
  };

  struct Change {
    int32_t point;
    int32_t from;
    int32_t to;
  };

  // Changes of label are listed in order for each this many points.
  static constexpr int kChangeTile = 4096;

  // cuBLAS is fastest on rows of whole 16 bytes.
  TERCET_HD int padded_dimensions() const { return (dimensions + 7) / 8 * 8; }
  TERCET_HD int padded_k() const { return (k + 7) / 8 * 8; }
  TERCET_HD int runs() const { return (sample_size + kSeedingRun - 1) / kSeedingRun; }
  TERCET_HD int change_tiles() const { return (count + kChangeTile - 1) / kChangeTile; }

  // Allocates the arrays by calling `allocate(bytes)`.
  template <typename Allocate>
  void AllocateArrays(Allocate allocate) {
    const auto take = [&]<typename T>(T*& array, size_t rows, size_t columns = 1) {
      array = static_cast<T*>(allocate(rows * columns * sizeof(T)));
    };
    take(points, count, dimensions);
    take(centre, dimensions);
    take(sample, sample_size);
    take(labels, count);
    take(clusters, k);
    take(centroids, k, dimensions);
    take(distances, count);
    take(rounded_points.halves, count, padded_dimensions());
    take(rounded_points.norms, count);
    take(rounded_centroids.halves, k, padded_dimensions());
    take(rounded_centroids.norms, k);
    take(half_squares, k);
    take(scores, slice, padded_k());
    take(summed_labels, count);
    take(sums, k, dimensions);
    take(changes, count);
    take(change_counts, change_tiles());
    take(sample_columns, dimensions, sample_size);
    take(trial_points, trials);
    take(nearest, size_t{2} * trials, sample_size);
    take(run_sums, trials, runs());
    take(run_gains, trials, runs());
    take(best_trial, 1);
  }

  Kind kind;
  int count;
  int dimensions;
  int k;
  int slice;  // How many points are scored at a time.
  int sample_size;
  int trials;
  int chosen;
  int first_trial;         // The member of the sample that is the first centroid.
  const double* uniforms;  // [trials]: kSeed draws the next centroid's trials with them
  double scale;            // A power of two that puts every point within 2^14 of the centre.

  float* points;    // [count, dimensions]
  float* centre;    // [dimensions]
  int32_t* sample;  // [sample_size]: the points that seeding chooses from
  int32_t* labels;
  Cluster* clusters;
  float* centroids;
  double* distances;  // Squared, from each point to its centroid.

  // The rest is for the op alone.
  Rounded rounded_points;
  Rounded rounded_centroids;
  float* half_squares;  // Half of each rounded centroid's squared norm.
  float* scores;
  int32_t* summed_labels;  // The labels that `sums` stands for.
  double* sums;
  Change* changes;
  int32_t* change_counts;
  float* sample_columns;  // The sampled points, transposed.
  int32_t* trial_points;
  // Each sampled point's squared distance from its nearest centroid, were each trial chosen. Steps
  // write the two halves in turn.
  double* nearest;
  double* run_sums;
  double* run_gains;
  int32_t* best_trial;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_K_MEANS_H_
