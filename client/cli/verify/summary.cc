#include "client/cli/verify/summary.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/cli/verify/report.h"

namespace tercet::cli {

void Summary::Add(FunctionReport report) {
  if (report.verdict != FunctionReport::kSkipped) report.execution = port_.execution();
  reports_.push_back(std::move(report));
  // Until the port has answered, it may simply be broken, and its findings mean nothing.
  if (port_.side().has_answered()) Flush();
}

void Summary::Flush() {
  for (; printed_ < reports_.size(); ++printed_) {
    if (json_) {
      PrintRaw(ToJson(reports_[printed_]));
    } else {
      for (const std::string& line : ToLines(reports_[printed_])) Print(line);
    }
  }
  std::fflush(stdout);
}

absl::StatusOr<ExitCode> Summary::Finish(const std::string& suite) {
  std::string broken;
  for (FunctionReport& report : reports_) {
    // One case alone may well be the one that crashes it.
    if (port_.side().has_answered() || report.findings.empty() || report.cases == 1) continue;
    const Outcome& outcome = report.findings[0].trial.actual;
    broken = report.reason =
        Cat("the port answered no case: ", Shown(outcome.text),
            outcome.stray.empty() ? "" : Cat("; it printed ", Shown(outcome.stray)));
    report.verdict = FunctionReport::kInconclusive;
    report.findings.clear();
    report.notes.clear();
    report.counts[Trial::kNotCompared] += std::exchange(report.counts[Trial::kValue], 0);
  }
  Flush();
  if (!options_.junit.empty()) RETURN_IF_ERROR(WriteFile(options_.junit, ToJunit(suite, reports_)));
  if (const std::string& output = port_.side().unpinned_output(); !output.empty())
    PrintError(Cat("outside any case, the port printed ", Shown(JsonString(output))));
  const auto count = [&](FunctionReport::Verdict verdict) {
    return std::ranges::count(reports_, verdict, &FunctionReport::verdict);
  };
  const int64_t differing = count(FunctionReport::kDiffers);
  if (!json_) {
    Places places;
    if (!port_.execution().device().empty()) places.Add(port_.execution());
    Print(Cat(Count(std::ssize(reports_), "function"), places.Text().empty() ? "" : ", compared",
              places.Text(), ": ", differing, " differing, ", count(FunctionReport::kNoDifference),
              " with no difference found, ", count(FunctionReport::kInconclusive),
              " inconclusive, ", count(FunctionReport::kSkipped), " skipped."));
  }
  if (differing + count(FunctionReport::kNoDifference) > 0)
    return differing > 0 ? kFindings : kAllWell;
  return Invalid(broken.empty() ? "every function was skipped or inconclusive" : broken,
                 ", so nothing is verified");
}

std::string ShellWord(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return Cat("'", absl::StrReplaceAll(ToAbsl(word), {{"'", R"('\'')"}}), "'");
}

}  // namespace tercet::cli
