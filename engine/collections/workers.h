// The lanes and services that the jobs on vectors, collections and inputs share.

#ifndef TERCET_ENGINE_COLLECTIONS_WORKERS_H_
#define TERCET_ENGINE_COLLECTIONS_WORKERS_H_

#include <cstddef>

#include "engine/collections/search/scan_lane.h"
#include "engine/embed/embedder.h"
#include "engine/runtime/admission.h"

namespace tercet {

// The most that a result may take, so that its reply fits a protobuf message.
inline constexpr size_t kMaxResultBytes = size_t{1} << 30;

struct Workers {
  Scheduler& scheduler;
  Admission admission;
  Embedder embedder;
  ScanLane scan{scheduler};
  TaskLane search{scheduler, "search", false};
  TaskLane similarity{scheduler, "similarity", true, "fp32"};
  TaskLane cluster{scheduler, "kmeans", false};
  TaskLane assign{scheduler, "kmeans", true};
  TaskLane duplicates{scheduler, "duplicates", false};
  TaskLane index{scheduler, "index", false};
  TaskLane link{scheduler, "link", false};
  TaskLane generate{scheduler, "generate", false};
  TaskLane fill{scheduler, "generate", true};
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
