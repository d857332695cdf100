#include "client/cli/bench_report.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// What the devices that ran the load did meanwhile.
struct Usage {
  std::map<std::string, double> op_seconds;
  double operations = 0;
  std::optional<double> joules = 0;  // Only if each of them has a sensor to itself.
  bool simulated = false;
};

Usage Measure(const Load& load) {
  Usage usage;
  for (int d = 0; d < std::min(load.before.devices_size(), load.after.devices_size()); ++d) {
    const v1::Device& before = load.before.devices(d);
    const v1::Device& after = load.after.devices(d);
    if (std::ranges::count(load.places, after.id(), &Load::Place::device) == 0) continue;
    usage.simulated = usage.simulated || after.implementation() == v1::IMPLEMENTATION_SIMULATED;
    for (int i = 0; i < std::min(before.ops_size(), after.ops_size()); ++i) {
      const double seconds = after.ops(i).seconds() - before.ops(i).seconds();
      if (seconds > 0) usage.op_seconds[after.ops(i).name()] += seconds;
      usage.operations += after.ops(i).operations() - before.ops(i).operations();
    }
    const double joules = after.sensors().energy_joules() - before.sensors().energy_joules();
    const bool measured =
        before.sensors().has_energy_joules() && joules > 0 && !after.sensors().partitioned();
    usage.joules = usage.joules && measured ? std::optional(*usage.joules + joules) : std::nullopt;
  }
  return usage;
}

struct Figure {
  const char* key;
  const char* label;
  double value;
};

double Percentile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<size_t>(std::ceil(share * static_cast<double>(sorted.size()))) - 1];
}

std::vector<Figure> Figures(const Load& load, const Usage& usage) {
  const auto items = static_cast<double>(load.items);
  const auto calls = static_cast<double>(load.latencies.size());
  std::vector<Figure> figures = {{"calls_per_second", "calls/s", calls / load.seconds}};
  if (items > 0) figures.push_back({"items_per_second", "items/s", items / load.seconds});
  if (load.tokens > 0)
    figures.push_back(
        {"tokens_per_second", "tokens/s", static_cast<double>(load.tokens) / load.seconds});
  figures.push_back({"p50_seconds", "p50 of a call, s", Percentile(load.latencies, 0.5)});
  figures.push_back({"p99_seconds", "p99 of a call, s", Percentile(load.latencies, 0.99)});
  if (!load.refusals.empty()) {
    figures.push_back(
        {"refusal_p50_seconds", "p50 of a refusal, s", Percentile(load.refusals, 0.5)});
    figures.push_back(
        {"refusal_p99_seconds", "p99 of a refusal, s", Percentile(load.refusals, 0.99)});
  }
  const double tops = usage.operations / load.seconds / 1e12;
  if (tops > 0 && !usage.simulated) figures.push_back({"tops", "TOPS", tops});
  if (!usage.joules || items == 0) return figures;
  const double watts = *usage.joules / load.seconds;
  figures.push_back({"watts", "watts", watts});
  figures.push_back({"joules_per_item", "joules/item", *usage.joules / items});
  if (tops > 0) figures.push_back({"tops_per_watt", "TOPS/W", tops / watts});
  figures.push_back({"energy_delay_joule_seconds", "energy-delay of a call, J*s",
                     *usage.joules / calls * Percentile(load.latencies, 0.5)});
  return figures;
}

void PrintJson(const std::string& job, const Load& load, const Usage& usage) {
  JsonObject report;
  report.Add("job", job)
      .Add("seconds", load.seconds)
      .Add("calls", load.latencies.size())
      .Add("refused", load.refusals.size())
      .Add("late", load.late)
      .Add("offered_per_second", load.offered_rate)
      .Add("items", load.items);
  report.Add("simulated", usage.simulated);
  for (const Figure& figure : Figures(load, usage)) report.Add(figure.key, figure.value);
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

void PrintReport(const std::string& job, Load load, bool json) {
  std::ranges::sort(load.latencies);
  std::ranges::sort(load.refusals);
  const Usage usage = Measure(load);
  if (json) return PrintJson(job, load, usage);
  Print(Cat(job, ": ", load.items > 0 ? Count(load.items, "item") + " in " : "",
            Count(std::ssize(load.latencies), "call"), absl::StrFormat(", %.1f s", load.seconds)));
  if (!load.last_failure.ok()) {
    Print(Cat("Besides, ", Count(std::ssize(load.refusals), "call"), " refused and ", load.late,
              " late. The last: ", load.last_failure.message()));
  }
  for (const auto& [device, implementation, precision] : load.places)
    Print(Cat("Ran on ", device, " (", EnumLabel(implementation), ", ", precision, ")"));
  if (usage.simulated) Print("The GPU is simulated, so these timings say nothing of a real one.");
  for (const Figure& figure : Figures(load, usage))
    Print(absl::StrFormat("  %-28s %12.6g", figure.label, figure.value));
  if (!usage.joules && load.items > 0)
    Print("No energy figures: the device has no sensor of its own.");
  if (!usage.op_seconds.empty()) Print("Seconds in each op, over all workers:");
  for (const auto& [name, seconds] : usage.op_seconds)
    Print(absl::StrFormat("  %-28s %12.4f", name, seconds));
}

}  // namespace tercet::cli
