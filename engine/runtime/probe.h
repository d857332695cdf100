// A cheap known-answer test, for a GPU that has been idle.

#ifndef TERCET_ENGINE_RUNTIME_PROBE_H_
#define TERCET_ENGINE_RUNTIME_PROBE_H_

#include "absl/status/status.h"
#include "engine/runtime/workspace.h"

namespace tercet {

// Exercises both copies, cuBLAS and a kernel. A wrong answer is DATA_LOSS.
absl::Status Probe(Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_PROBE_H_
