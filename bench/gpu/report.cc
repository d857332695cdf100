// Turns the lines of figures into report.json, and that into the tables of report.md.

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "bench/gpu/step.h"

namespace tercet::bench {
namespace {

double Number(const Json* line, const char* key) { return (*line)[key].Double(0); }
std::string Text(const Json* line, const char* key) { return (*line)[key].String(); }
double Rate(const Json* time) { return Number(time, "count") / Number(time, "seconds"); }

std::string StepsTable(const Json& report) {
  std::string table = "| Step | Outcome | Seconds |\n| --- | --- | --- |\n";
  for (const Json* step : report["steps"].Elements())
    table += Cat("| ", Text(step, "work"), " | ", Text(step, "outcome"), " | ",
                 Number(step, "seconds"), " |\n");
  return table;
}

std::string TimesTable(const Json& report) {
  std::string table =
      "| Work | On the GPU | Times PyTorch | Times the CPU pool |\n| --- | --- | --- | --- |\n";
  const std::vector<const Json*> times = report["times"].Elements();
  for (const Json* time : times) {
    if (Text(time, "side") != "gpu") continue;
    const auto beside = [&](const char* side) -> std::string {
      const auto other = std::ranges::find_if(times, [&](const Json* one) {
        return Text(one, "side") == side && Text(one, "work") == Text(time, "work");
      });
      return other != times.end() ? absl::StrFormat("%.2f", Rate(time) / Rate(*other)) : "";
    };
    const std::string speed =
        Number(time, "count") == 1
            ? absl::StrFormat("%.2f ms", 1e3 * Number(time, "seconds"))
            : absl::StrFormat("%.0f %s a second", Rate(time), Text(time, "unit"));
    table += Cat("| ", Text(time, "work"), " | ", speed, " | ", beside("pytorch"), " | ",
                 beside("cpu"), " |\n");
  }
  return table;
}

std::string OpsTable(const Json& report) {
  std::string table =
      "| Work | Op | Share of the time | Of peak arithmetic | Of peak bandwidth |\n"
      "| --- | --- | --- | --- | --- |\n";
  const std::vector<const Json*> peaks = report["peaks"].Elements();
  std::map<std::string, double> totals;
  for (const Json* op : report["ops"].Elements()) totals[Text(op, "work")] += Number(op, "seconds");
  for (const Json* op : report["ops"].Elements()) {
    const double seconds = Number(op, "seconds");
    const auto of_peak = [&](const char* key) -> std::string {
      if (peaks.empty() || Number(op, key) == 0) return "";
      return absl::StrFormat("%.0f%%", 100 * Number(op, key) / seconds / Number(peaks[0], key));
    };
    table += absl::StrFormat("| %s | %s | %.1f%% | %s | %s |\n", Text(op, "work"), Text(op, "op"),
                             100 * seconds / totals[Text(op, "work")], of_peak("operations"),
                             of_peak("bytes"));
  }
  for (const Json* peak : peaks) {
    table += absl::StrFormat(
        "\nThe peaks of the %s, as measured: %.0f TFLOP/s in fp16, and %.2f TB/s.\n",
        Text(peak, "work"), Number(peak, "operations") / 1e12, Number(peak, "bytes") / 1e12);
  }
  return table;
}

std::string ChecksTable(const Json& report) {
  std::string table = "| Work | Check | Value | Least allowed |\n| --- | --- | --- | --- |\n";
  for (const Json* check : report["checks"].Elements())
    table += Cat("| ", Text(check, "work"), " | ", Text(check, "check"), " | ",
                 Number(check, "value"), " | ", Number(check, "least"), " |\n");
  return table;
}

}  // namespace

absl::Status WriteReport(const Step& step) {
  ASSIGN_OR_RETURN(const std::string figures, ReadFile(step.figures));
  std::map<std::string, std::vector<std::string>> by_kind;
  for (const std::string& line :
       std::vector<std::string>(absl::StrSplit(figures, '\n', absl::SkipEmpty()))) {
    ASSIGN_OR_RETURN(const JsonDocument json, JsonDocument::Parse(line));
    by_kind[json.root()["kind"].String()].push_back(line);
  }
  JsonObject object;
  object.Add("simulated", step.simulated);
  for (const auto& [kind, lines] : by_kind) object.AddArray(kind, lines);
  const std::string text = object.Finish();
  std::filesystem::path path = step.figures;
  RETURN_IF_ERROR(WriteFile(path.replace_filename("report.json"), text + "\n"));

  ASSIGN_OR_RETURN(const JsonDocument json, JsonDocument::Parse(text));
  const Json& report = json.root();
  const std::string speeds = step.simulated ? "The GPU was simulated, so no speed is given.\n"
                                            : Cat(TimesTable(report), "\n", OpsTable(report));
  return WriteFile(path.replace_filename("report.md"),
                   Cat(ChecksTable(report), "\n", speeds, "\n", StepsTable(report)));
}

}  // namespace tercet::bench
