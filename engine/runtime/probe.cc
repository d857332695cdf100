#include "engine/runtime/probe.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"

namespace tercet {

absl::Status Probe(Workspace& workspace) {
  constexpr int kSide = 4;
  constexpr size_t kCount = size_t{kSide} * kSide;
  RETURN_IF_ERROR(workspace.Begin({MemoryNeed::Arrays(3, 3 * kCount * sizeof(float)), 0}));
  // The input differs each time, so an answer left from before is wrong.
  const auto base = static_cast<float>(Clock::now().time_since_epoch().count() % 1000);
  const Staged<float> x = workspace.Stage<float>(kCount);
  const Staged<float> ones = workspace.Stage<float>(kCount);
  std::iota(x.host, x.host + kCount, base);
  std::fill_n(ones.host, kCount, 1.0F);
  workspace.Upload();
  const Staged<float> out = workspace.Stage<float>(kCount);
  workspace.Enqueue(MatMul{x.device, ones.device, kSide, kSide, kSide, out.device});
  workspace.Enqueue(
      BiasActivation{out.device, ones.device, kSide, kSide, Activation::kRelu, out.device});
  RETURN_IF_ERROR(workspace.Finish());
  for (size_t i = 0; i < kCount; ++i) {
    const float* row = x.host + i / kSide * kSide;
    if (out.host[i] != std::accumulate(row, row + kSide, 1.0F))
      return absl::DataLossError("the idle check gave a wrong answer");
  }
  return absl::OkStatus();
}

}  // namespace tercet
