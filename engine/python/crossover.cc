#include "engine/python/crossover.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "engine/python/gpu_batch.h"
#include "engine/python/parser.h"
#include "kernels/check/op_checks.h"

namespace tercet::python {
namespace {

// The better of two runs, since the first warms the caches.
template <typename Work>
absl::StatusOr<double> Time(const Work& work) {
  Clock::duration best = Clock::duration::max();
  for (int run = 0; run < 2; ++run) {
    const Clock::time_point start = Clock::now();
    RETURN_IF_ERROR(work());
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

}  // namespace

absl::StatusOr<std::optional<size_t>> FindCrossover(const Timer& gpu, const Timer& cpu,
                                                    size_t most) {
  double spent = 0;
  for (size_t bytes = 32 << 10; bytes <= most && spent < 0.1; bytes *= 4) {
    ASSIGN_OR_RETURN(const double on_gpu, gpu(bytes));
    ASSIGN_OR_RETURN(const double on_cpu, cpu(bytes));
    if (on_gpu < on_cpu) return bytes;
    spent += on_gpu;
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<size_t>> MeasureCrossover(Workspace& gpu, size_t budget,
                                                       int cpu_workers) {
  const std::string file = SamplePython(16);  // 14 KB, as real files are on average.
  const auto count = [&](size_t bytes) { return bytes / GpuCost(file.size()); };
  const Timer on_gpu = [&](size_t bytes) {
    const std::vector<std::string_view> texts(count(bytes), file);
    return Time([&] { return ParseOnGpu(texts, budget, gpu).status(); });
  };
  Parser parser;
  const Timer on_cpu = [&](size_t bytes) -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(const double one, Time([&] {
                       Source source = {file};
                       return parser.Parse(source, {}, {}).status();
                     }));
    const size_t rounds = (count(bytes) + cpu_workers - 1) / cpu_workers;
    return one * static_cast<double>(rounds);
  };
  return FindCrossover(on_gpu, on_cpu, budget);
}

}  // namespace tercet::python
