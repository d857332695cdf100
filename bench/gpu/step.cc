#include "bench/gpu/step.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/status.h"

namespace tercet::bench {

absl::StatusOr<std::unique_ptr<Engine>> Step::Start(Side side, EngineOptions options) const {
  const DeviceChoice gpu = simulated ? DeviceChoice::kCudaSim : DeviceChoice::kCuda;
  options.device = side == Side::kGpu ? gpu : DeviceChoice::kCpu;
  if (options.parse.device == ParseDevice::kAuto) options.parse.device = ParseDevice::kCpu;
  return Engine::Create(std::move(options));
}

absl::StatusOr<double> Step::Time(size_t runs, const std::function<absl::Status()>& work) const {
  if (!simulated) RETURN_IF_ERROR(work());
  std::vector<double> times(Size(runs, 1));
  for (double& seconds : times) {
    const Clock::time_point start = Clock::now();
    RETURN_IF_ERROR(work());
    seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void Step::Record(std::string_view kind, std::string_view work, JsonObject fields) const {
  const std::string line = fields.Add("kind", kind).Add("work", work).Finish();
  std::cout << line << '\n' << std::flush;
  std::ofstream(figures, std::ios::app) << line << '\n';
}

void Step::RecordTime(std::string_view work, Side side, double seconds, double count,
                      std::string_view unit) const {
  Record("times", work,
         JsonObject()
             .Add("side", side == Side::kGpu ? "gpu" : "cpu")
             .Add("seconds", seconds)
             .Add("count", count)
             .Add("unit", unit));
}

absl::Status Step::Check(std::string_view work, std::string_view what, double value,
                         double least) const {
  Record("checks", work, JsonObject().Add("check", what).Add("value", value).Add("least", least));
  if (value >= least) return absl::OkStatus();
  return absl::DataLossError(Cat(work, ": ", what, " is ", value, ", under ", least));
}

absl::StatusOr<std::vector<std::string>> Step::ReadSources() const {
  std::set<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sources, error)) {
    if (entry.path().extension() == ".py") paths.insert(entry.path());
  }
  if (paths.empty()) return Invalid(sources, " has no Python files");
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(files.emplace_back(), ReadFile(path));
  }
  return files;
}

void FillUniform(std::span<float> values, float deviation, uint64_t seed) {
  // The standard generators take ten times as long, and the collection has 768 million values.
  uint64_t state = std::hash<std::string>()(Cat(seed));
  const float step = deviation * std::sqrt(3.0F) * 0x1p-31F;
  for (float& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = static_cast<float>(static_cast<int32_t>(state >> 32)) * step;
  }
}

absl::Status CheckRanOn(Side side, const Execution& execution) {
  if ((execution.device == "cpu") == (side == Side::kCpu)) return absl::OkStatus();
  return absl::InternalError(
      Cat("the work ran on ", execution.device, ": ", execution.fallback_reason));
}

}  // namespace tercet::bench
