// Finds how much source must be waiting before a GPU parses it sooner than the CPU pool.

#ifndef TERCET_ENGINE_PYTHON_CROSSOVER_H_
#define TERCET_ENGINE_PYTHON_CROSSOVER_H_

#include <cstddef>
#include <functional>
#include <optional>

#include "absl/status/statusor.h"
#include "engine/runtime/workspace.h"

namespace tercet::python {

// Returns the seconds that the GPU, or the CPU pool, takes to parse that many bytes.
using Timer = std::function<absl::StatusOr<double>(size_t bytes)>;

// Tries sizes from 32 KiB to `most`, in steps of four, and gives the first at which the GPU wins.
// It gives up once the GPU has taken a tenth of a second.
absl::StatusOr<std::optional<size_t>> FindCrossover(const Timer& gpu, const Timer& cpu,
                                                    size_t most);

// Times both on files that are like real ones. The CPU's time is one core's, divided by
// `cpu_workers`.
absl::StatusOr<std::optional<size_t>> MeasureCrossover(Workspace& gpu, size_t budget,
                                                       int cpu_workers);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_CROSSOVER_H_
