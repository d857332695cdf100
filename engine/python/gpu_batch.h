// Parses a batch of files on a GPU.

#ifndef TERCET_ENGINE_PYTHON_GPU_BATCH_H_
#define TERCET_ENGINE_PYTHON_GPU_BATCH_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/runtime/workspace.h"
#include "kernels/ops/parse_files.h"

namespace tercet::python {

// One file's result. The spans point into the workspace's pinned memory, until its next batch.
struct GpuParse {
  Handoff handoff;
  bool needs_host_check;
  std::span<Token> tokens;
  std::span<Node> nodes;
};

// What a file counts for in a batch's budget.
constexpr size_t GpuCost(size_t bytes) { return bytes + 256; }

// The memory for a batch whose costs add up to at most `budget`.
MemoryNeed GpuParseNeed(size_t budget);

// The texts must be decoded, and their costs must add up to at most `budget`.
absl::StatusOr<std::vector<GpuParse>> ParseOnGpu(std::span<const std::string_view> texts,
                                                 size_t budget, Workspace& workspace);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_GPU_BATCH_H_
