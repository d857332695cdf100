#include "client/lib/bench/load.h"

#include <algorithm>
#include <cmath>

namespace tercet::bench {
namespace {

double Percentile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<size_t>(std::ceil(share * static_cast<double>(sorted.size()))) - 1];
}

}  // namespace

Usage UsageOf(const Load& load) {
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

}  // namespace tercet::bench
