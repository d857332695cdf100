#include "engine/python/crossover.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "engine/python/gpu_batch.h"
#include "engine/python/parser.h"

namespace tercet::python {
namespace {

// A fifth of it is docstring and comments, and it has a token in 7 bytes, as real code does.
constexpr std::string_view kTypicalMethod = R"py(
    def find_entries(self, directory, pattern=None, *, follow_links=False):
        """Return the entries of a directory whose names match the pattern.

        Entries that cannot be read are logged, and left out of the result.
        """
        results = []
        for entry in sorted(self.storage.list_directory(directory)):
            # A link may lead out of the tree.
            if entry.is_symlink() and not follow_links:
                continue
            try:
                details = self.storage.describe(entry.path, timeout=self.timeout * 2)
            except PermissionError as error:
                logger.warning("cannot read the entry %s: %s", entry.path, error)
            else:
                results.append({"name": entry.name, "size": details.size})
        return [item for item in results if matches(item["name"], pattern)]
)py";

// Files of 2 to 90 KB, and 17 KB on average, with classes of up to 32 methods. The largest file and
// the longest class decide how long a GPU takes, so a sample of equal files would flatter it.
std::vector<std::string> TypicalFiles() {
  std::vector<std::string> files;
  for (const int methods : {2, 9, 4, 16, 3, 6, 100, 2, 12, 40, 5, 24}) {
    std::string& file = files.emplace_back("import logging\n");
    for (int i = 0; i < methods; ++i)
      file += Cat(i % 32 == 0 ? "\n\nclass Finder(Base):" : "", kTypicalMethod);
  }
  return files;
}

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
  const std::vector<std::string> files = TypicalFiles();
  const auto batch = [&](size_t bytes) {
    std::vector<std::string_view> texts;
    for (size_t cost = 0; (cost += GpuCost(files[texts.size() % files.size()].size())) <= bytes;)
      texts.push_back(files[texts.size() % files.size()]);
    return texts;
  };
  const Timer on_gpu = [&](size_t bytes) {
    const std::vector<std::string_view> texts = batch(bytes);
    return Time([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<GpuParse> parsed, ParseOnGpu(texts, budget, gpu));
      // The GPU's worker also makes the checks that need a finished tree.
      for (size_t i = 0; i < texts.size(); ++i) {
        if (parsed[i].handoff != Handoff::kNone)
          return absl::DataLossError("a sample was handed off");
        Source source = {std::string(texts[i])};
        RETURN_IF_ERROR(
            Complete(source, LineTable(source), {parsed[i].tokens, parsed[i].nodes, true}, {})
                .status());
      }
      return absl::OkStatus();
    });
  };
  Parser parser;
  const std::string& largest = *std::ranges::max_element(files, {}, &std::string::size);
  ASSIGN_OR_RETURN(const double seconds, Time([&] {
                     Source source = {largest};
                     return parser.Parse(source, {}, {}).status();
                   }));
  const Timer on_cpu = [&](size_t bytes) {
    const size_t on_one_core = std::max(bytes / cpu_workers, std::min(bytes, largest.size()));
    return seconds * static_cast<double>(on_one_core) / static_cast<double>(largest.size());
  };
  return FindCrossover(on_gpu, on_cpu, budget);
}

}  // namespace tercet::python
