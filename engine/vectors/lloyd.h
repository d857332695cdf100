// The steps of Lloyd's algorithm, which the CPU pool and a GPU each carry out in their own way.

#ifndef TERCET_ENGINE_VECTORS_LLOYD_H_
#define TERCET_ENGINE_VECTORS_LLOYD_H_

#include <memory>
#include <vector>

#include "engine/vectors/k_means.h"
#include "engine/vectors/points.h"

namespace tercet {

// What the steps work on. It must outlive them.
struct KMeansJob {
  size_t k() const { return settings.k; }

  const KMeansSettings settings;
  Points points;
  TaskLane& host;
  TaskLane& device;
  const CallContext& context;
  double radius = 0;  // The greatest distance of a point from the centre.
  Clustering out;
};

class LloydSteps {
 public:
  struct Round {
    bool relabelled;  // Some point is in another cluster than at the last move.
    double moved;     // The sum of the centroids' squared moves.
  };

  virtual ~LloydSteps() = default;

  // Chooses the first centroids.
  virtual Async<absl::Status> Seed() = 0;

  // Moves each centroid to the mean of its points if `move`, and then labels the points. It sets
  // the result's sizes.
  virtual Async<absl::StatusOr<Round>> RunRound(bool move) = 0;

  // Sets the result's centroids and labels, and gives each point's squared distance.
  virtual Async<absl::Status> Measure(std::vector<double>& distances) = 0;

  // Takes the result's labels and sizes, which the caller has changed since Measure.
  virtual Async<absl::Status> Relabel() = 0;
};

// `fallback` is why the work is not on a GPU, should there be one.
std::unique_ptr<LloydSteps> NewCpuSteps(KMeansJob& job, const char* fallback);

// Returns null if there is no GPU with room. If the GPU is lost later, a step returns ABORTED.
Async<absl::StatusOr<std::unique_ptr<LloydSteps>>> NewGpuSteps(KMeansJob& job);

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_LLOYD_H_
