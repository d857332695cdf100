#include "client/cli/bench_options.h"

#include "client/cli/arguments.h"

namespace tercet::cli {

void AddBenchCommand(CLI::App& app, Arguments& arguments) {
  static BenchCommand bench;  // Not in Arguments, so that only bench depends on it.
  CLI::App& sub = AddCommand(app, "bench", "Drive a server, and measure its speed and energy",
                             bench, arguments);
  sub.option_defaults()->always_capture_default();
  sub.add_option("job", bench.job, "What to measure")
      ->check(CLI::IsMember({"embed", "parse", "verify"}));
  sub.add_option("--input", bench.input, "JSON Lines of {text}; by default, made-up functions");
  sub.add_option("--seconds", bench.seconds, "How long to start calls for")
      ->check(CLI::Range(0.01, 3600.0));
  sub.add_option("--concurrency", bench.concurrency, "Calls at a time")->check(CLI::Range(1, 1024));
  sub.add_option("--batch", bench.batch, "Items in a call")->check(CLI::Range(1, 100'000));
  AddModelOption(sub, arguments);
  sub.parse_complete_callback([&] {
    if (!arguments.local) bench.options.set_model(arguments.model);
  });
}

}  // namespace tercet::cli
