#include "client/cli/output/bench_report.h"

#include <vector>

#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintBenchJson(const std::string& job, const bench::Load& load, const bench::Usage& usage) {
  JsonObject report;
  report.Add("job", job)
      .Add("seconds", load.seconds)
      .Add("calls", load.latencies.size())
      .Add("refused", load.refusals.size())
      .Add("late", load.late)
      .Add("offered_per_second", load.offered_rate)
      .Add("items", load.items);
  report.Add("simulated", usage.simulated);
  for (const bench::Figure& figure : bench::Figures(load, usage))
    report.Add(figure.key, figure.value);
  JsonObject ops;
  for (const auto& [name, seconds] : usage.op_seconds) ops.Add(name, seconds);
  std::vector<std::string> places;
  places.reserve(load.places.size());
  for (const auto& [device, implementation, precision] : load.places) {
    places.push_back(JsonObject()
                         .Add("device", device)
                         .Add("implementation", EnumLabel(implementation))
                         .Add("precision", precision)
                         .Finish());
  }
  PrintRaw(report.AddRaw("op_seconds", ops.Finish()).AddArray("ran_on", places).Finish());
}

}  // namespace

void PrintBenchReport(const std::string& job, const bench::Load& load, bool json) {
  const bench::Usage usage = bench::UsageOf(load);
  if (json) return PrintBenchJson(job, load, usage);
  Print(Cat(job, ": ", load.items > 0 ? Count(load.items, "item") + " in " : "",
            Count(std::ssize(load.latencies), "call"), absl::StrFormat(", %.1f s", load.seconds)));
  if (!load.last_failure.ok()) {
    Print(Cat("Besides, ", Count(std::ssize(load.refusals), "call"), " refused and ", load.late,
              " late. The last: ", load.last_failure.message()));
  }
  for (const auto& [device, implementation, precision] : load.places)
    Print(Cat("Ran on ", device, " (", EnumLabel(implementation), ", ", precision, ")"));
  if (usage.simulated) Print("The GPU is simulated, so these timings say nothing of a real one.");
  for (const bench::Figure& figure : bench::Figures(load, usage))
    Print(absl::StrFormat("  %-28s %12.6g", figure.label, figure.value));
  if (!usage.joules && load.items > 0)
    Print("No energy figures: the device has no sensor of its own.");
  if (!usage.op_seconds.empty()) Print("Seconds in each op, over all workers:");
  for (const auto& [name, seconds] : usage.op_seconds)
    Print(absl::StrFormat("  %-28s %12.4f", name, seconds));
}

}  // namespace tercet::cli
