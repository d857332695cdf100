// The lanes and services that jobs share.

#ifndef TERCET_ENGINE_COLLECTIONS_WORKERS_H_
#define TERCET_ENGINE_COLLECTIONS_WORKERS_H_

#include <cstddef>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "engine/collections/search/scan_lane.h"
#include "engine/embed/embedder.h"

namespace tercet {

// The most that a result may take, so that its reply fits a protobuf message.
inline constexpr size_t kMaxResultBytes = size_t{1} << 30;

// Thread-safe.
class Workers {
 public:
  Workers(Scheduler& given, const EmbedJobs& models, Embedder::Observer on_embedded)
      : scheduler(given), embedder(given, models, std::move(on_embedded)) {}

  // The lane for a job's tasks on the CPU pool. `operation`, a string literal, is its label in
  // metrics.
  TaskLane& Cpu(std::string_view operation) {
    const std::lock_guard lock(mutex_);
    return cpu_lanes_.try_emplace(operation, scheduler, operation, TaskLane::kHost).first->second;
  }

  Scheduler& scheduler;
  Embedder embedder;
  // The lanes that run on a device.
  ScanLane scan{scheduler};
  TaskLane similarity{scheduler, "similarity", TaskLane::kDevice, "fp32"};
  TaskLane assign{scheduler, "kmeans", TaskLane::kDevice};
  TaskLane fill{scheduler, "generate", TaskLane::kDevice};

 private:
  std::mutex mutex_;
  std::map<std::string_view, TaskLane> cpu_lanes_;
};

// Where a job's main work and its embedding ran. A part that had nothing to do has no device.
struct Executions {
  Execution work;
  Execution embedding;
};

inline absl::Status CheckResultSize(size_t bytes, const char* remedy) {
  if (bytes <= kMaxResultBytes) return absl::OkStatus();
  return Invalid("the result would take ", bytes, " bytes, over the limit of ", kMaxResultBytes,
                 "; ", remedy);
}

// Whatever is computed from a mock model's vectors is mock.
inline void MarkIfMock(bool mock, Execution& execution) {
  if (mock) execution.implementation = Implementation::kMock;
}

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_WORKERS_H_
