// Measures one kind of work on a GPU and on the CPU pool, and checks that they agree. It calls the
// engine directly, so neither gRPC nor tokenizing is timed. bench/gpu/run runs every step.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "base/process_tuning.h"
#include "bench/gpu/step.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a failure ends it.
  namespace bench = tercet::bench;
  tercet::TuneProcess();
  const std::map<std::string, absl::Status (*)(const bench::Step&)> steps = {
      {"peaks", bench::MeasurePeaks},
      {"minilm", bench::MeasureMiniLm},
      {"modernbert", bench::MeasureModernBert},
      {"search", bench::MeasureSearch},
      {"kmeans", bench::MeasureKMeans},
      {"parse", bench::MeasureParse},
      {"rerank", bench::MeasureReranker},
      {"compare", bench::MeasureCompare},
      {"report", bench::WriteReport}};
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool simulated = std::erase(words, "--simulate") > 0;
  const bool planted = std::erase(words, "--plant-bug") > 0;
  if (words.size() != 4 || !steps.contains(words[0])) {
    std::cerr << "usage: gpu_bench STEP FIGURES.jsonl WORK_FOLDER PYTHON_FOLDER [--simulate] "
                 "[--plant-bug]\nThe steps are:";
    for (const auto& step : steps) std::cerr << ' ' << step.first;
    std::cerr << '\n';
    return 2;
  }
  const absl::Status status =
      steps.at(words[0])({words[1], words[2], words[3], simulated, planted});
  if (!status.ok()) std::cerr << "gpu_bench: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
