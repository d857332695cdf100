// The points go to one GPU once, and the centroids never leave it before the end.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "engine/vectors/gpu_copy.h"
#include "engine/vectors/lloyd.h"
#include "engine/vectors/seeding.h"

namespace tercet {
namespace {

// The scores of one slice of the points stay in an H100's cache.
constexpr size_t kSliceScores = size_t{1} << 22;
// A task takes some milliseconds, so that other work and a cancellation get their turn.
constexpr size_t kSeedsPerTask = 256;
constexpr size_t kBytesPerTask = size_t{32} << 20;

class GpuSteps : public LloydSteps {
 public:
  explicit GpuSteps(KMeansJob& job) : job_(job) {}

  // Takes the memory, and so chooses the GPU. Without room it leaves `gpu_` null.
  absl::Status Open(Workspace& workspace) {
    if (workspace.device().info().screening != Screening::kOps) return absl::OkStatus();
    draws_ = std::make_unique<SeedingDraws>(points_.rows.size(), job_.k(), job_.settings.seed);
    op_ = {.count = static_cast<int>(points_.rows.size()),
           .dimensions = static_cast<int>(points_.dimensions),
           .k = static_cast<int>(job_.k()),
           .slice = static_cast<int>(
               std::clamp<size_t>(kSliceScores / job_.k(), 1, points_.rows.size())),
           .sample_size = static_cast<int>(draws_->sample.size()),
           .trials = static_cast<int>(draws_->trials),
           .first_trial = static_cast<int>(draws_->first),
           .scale = job_.radius > 0 ? std::ldexp(1.0, 13 - std::ilogb(job_.radius)) : 1};
    size_t used = 0;
    const auto take = [&](size_t bytes) -> void* {
      const size_t at = std::exchange(used, used + AlignUp(bytes, kBufferAlignment));
      return memory_ != nullptr ? memory_.get() + at : nullptr;
    };
    op_.AllocateArrays(take);
    ASSIGN_OR_RETURN(memory_, AllocateIfRoom(workspace.device(), std::exchange(used, 0)));
    if (memory_ == nullptr) return absl::OkStatus();
    op_.AllocateArrays(take);
    gpu_ = &workspace.device();
    return absl::OkStatus();
  }

  bool is_open() const { return gpu_ != nullptr; }

  Async<absl::Status> Seed() override {
    const size_t row_bytes = points_.dimensions * sizeof(float);
    const Pieces pieces = {points_.rows.size(), kBytesPerTask / row_bytes};
    CO_RETURN_IF_ERROR(co_await OnGpu(pieces.number(), [&](size_t piece, Workspace& workspace) {
      const Range rows = pieces[piece];
      return workspace.UploadRows(
          op_.points + rows.begin * points_.dimensions, rows.size(), row_bytes,
          [&](size_t first, size_t count, std::byte* out) {
            for (const float* row : std::span(points_.rows).subspan(rows.begin + first, count))
              std::memcpy(std::exchange(out, out + row_bytes), row, row_bytes);
          });
    }));
    while (op_.chosen < op_.k)
      CO_RETURN_IF_ERROR(
          co_await OnGpu(1, [&](size_t, Workspace& workspace) { return SeedSome(workspace); }));
    co_return absl::OkStatus();
  }

  Async<absl::StatusOr<Round>> RunRound(bool move) override {
    CO_RETURN_IF_ERROR(co_await OnGpu(1, [&](size_t, Workspace& workspace) {
      if (move) Enqueue(KMeansStep::kMove, workspace);
      Enqueue(KMeansStep::kAssign, workspace);
      return workspace.DownloadBytes(op_.clusters, std::as_writable_bytes(std::span(clusters_)));
    }));
    std::vector<double> moves(job_.k());
    job_.out.sizes.resize(job_.k());
    std::ranges::transform(clusters_, moves.begin(), &KMeansStep::Cluster::move);
    std::ranges::transform(clusters_, job_.out.sizes.begin(), &KMeansStep::Cluster::size);
    co_return Round{std::ranges::max(clusters_, {}, &KMeansStep::Cluster::arrivals).arrivals > 0,
                    std::reduce(moves.begin(), moves.end())};
  }

  Async<absl::Status> Measure(std::vector<double>& distances) override {
    co_return co_await OnGpu(1, [&](size_t, Workspace& workspace) -> absl::Status {
      Clustering& out = job_.out;
      Enqueue(KMeansStep::kMeasure, workspace);
      RETURN_IF_ERROR(
          workspace.DownloadBytes(op_.distances, std::as_writable_bytes(std::span(distances))));
      RETURN_IF_ERROR(
          workspace.DownloadBytes(op_.labels, std::as_writable_bytes(std::span(out.labels))));
      return workspace.DownloadBytes(op_.centroids,
                                     std::as_writable_bytes(std::span(out.centroids.bytes)));
    });
  }

  Async<absl::Status> Relabel() override {
    for (size_t i = 0; i < clusters_.size(); ++i) clusters_[i].size = job_.out.sizes[i];
    co_return co_await OnGpu(1, [&](size_t, Workspace& workspace) -> absl::Status {
      RETURN_IF_ERROR(workspace.UploadBytes(op_.labels, std::as_bytes(std::span(job_.out.labels))));
      return workspace.UploadBytes(op_.clusters, std::as_bytes(std::span(clusters_)));
    });
  }

 private:
  // A task that has failed on the GPU is run again elsewhere, which is how the loss shows.
  Async<absl::Status> OnGpu(size_t count, std::function<absl::Status(size_t, Workspace&)> task) {
    std::atomic<bool> lost = false;
    const Affinity affinity = {.device = gpu_};
    const TaskLane::Task guarded = [&](const Item& item, Workspace& workspace) {
      if (&workspace.device() != gpu_) lost = true;
      if (lost) return absl::OkStatus();
      absl::Status status = task(item.index, workspace);
      // Ops must not outlive the memory, even if the staging for their results could not be had.
      if (absl::IsResourceExhausted(status)) workspace.Finish().IgnoreError();
      return status;
    };
    CO_ASSIGN_OR_RETURN(const Execution ran,
                        co_await job_.device.ForEach(count, job_.context, guarded, affinity));
    if (lost) co_return absl::AbortedError("the GPU was lost");
    AddExecution(ran, job_.out.execution);
    co_return absl::OkStatus();
  }

  void Enqueue(KMeansStep::Kind kind, Workspace& workspace) {
    op_.kind = kind;
    workspace.Enqueue(op_);
  }

  absl::Status SeedSome(Workspace& workspace) {
    if (op_.chosen == 0) {
      RETURN_IF_ERROR(workspace.UploadBytes(op_.centre, std::as_bytes(std::span(points_.centre))));
      RETURN_IF_ERROR(workspace.UploadBytes(op_.sample, std::as_bytes(std::span(draws_->sample))));
      Enqueue(KMeansStep::kPrepare, workspace);
    }
    const size_t seeds = std::min<size_t>(kSeedsPerTask, op_.k - op_.chosen);
    RETURN_IF_ERROR(workspace.Begin({seeds * op_.trials * sizeof(double)}));
    const Staged<double> uniforms = workspace.Stage<double>(seeds * op_.trials);
    std::generate_n(uniforms.host, seeds * op_.trials, [&] { return draws_->Uniform(); });
    workspace.Upload();
    for (size_t i = 0; i < seeds; ++i, ++op_.chosen) {
      op_.uniforms = uniforms.device + i * op_.trials;
      Enqueue(KMeansStep::kSeed, workspace);
    }
    op_.uniforms = nullptr;
    return workspace.Finish();
  }

  KMeansJob& job_;
  const Points& points_ = job_.points;
  std::unique_ptr<SeedingDraws> draws_;
  const Device* gpu_ = nullptr;
  Buffer memory_;
  KMeansStep op_ = {};
  std::vector<KMeansStep::Cluster> clusters_ = std::vector<KMeansStep::Cluster>(job_.k());
};

}  // namespace

Async<absl::StatusOr<std::unique_ptr<LloydSteps>>> NewGpuSteps(KMeansJob& job) {
  auto steps = std::make_unique<GpuSteps>(job);
  const auto opened = co_await job.device.ForEach(
      1, job.context, [&](Item&, Workspace& workspace) { return steps->Open(workspace); });
  CO_RETURN_IF_ERROR(opened.status());
  if (!steps->is_open()) steps.reset();
  co_return steps;
}

}  // namespace tercet
