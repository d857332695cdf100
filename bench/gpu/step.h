// What the steps of gpu_bench share: their settings, engines, timing and figures.

#ifndef TERCET_BENCH_GPU_STEP_H_
#define TERCET_BENCH_GPU_STEP_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.h"
#include "engine/engine.h"

namespace tercet::bench {

enum class Side : uint8_t { kGpu, kCpu };

struct Step {
  absl::StatusOr<std::unique_ptr<Engine>> Start(Side side, EngineOptions options = {}) const;

  // The size of some work: `real` on a GPU, and `small` on the simulator.
  size_t Size(size_t real, size_t small) const { return simulated ? small : real; }

  // Runs `work` once to warm up, and then `runs` times. Returns the median of their seconds.
  absl::StatusOr<double> Time(size_t runs, const std::function<absl::Status()>& work) const;

  // Adds a line to the file of figures, at once, so that a later crash cannot lose it.
  void Record(std::string_view kind, std::string_view work, JsonObject fields) const;
  // Records that `side` did `count` of `unit` in `seconds`.
  void RecordTime(std::string_view work, Side side, double seconds, double count,
                  std::string_view unit) const;
  // Records an accuracy check, which fails unless `value` is at least `least`.
  absl::Status Check(std::string_view work, std::string_view what, double value,
                     double least) const;

  // The Python files in `sources`.
  absl::StatusOr<std::vector<std::string>> ReadSources() const;

  std::string figures;  // A JSON Lines file.
  std::string folder;   // For the models and the inputs that PyTorch reads too.
  std::string sources;
  bool simulated = false;
  bool planted = false;  // Give the GPU's side a bug, which its check must find.
};

// Fills `values` with seeded uniform numbers, whose mean is 0 and whose deviation is `deviation`.
void FillUniform(std::span<float> values, float deviation, uint64_t seed);

// Fails if a GPU's side ran anywhere else, since its time would then be the CPU's.
absl::Status CheckRanOn(Side side, const Execution& execution);

absl::Status MeasureMiniLm(const Step& step);
absl::Status MeasureModernBert(const Step& step);
absl::Status MeasureReranker(const Step& step);
absl::Status MeasureSearch(const Step& step);
absl::Status MeasureKMeans(const Step& step);
absl::Status MeasureParse(const Step& step);
absl::Status MeasureCompare(const Step& step);
absl::Status MeasurePeaks(const Step& step);

// Makes report.json and report.md from the figures, in the same folder.
absl::Status WriteReport(const Step& step);

}  // namespace tercet::bench

#endif  // TERCET_BENCH_GPU_STEP_H_
