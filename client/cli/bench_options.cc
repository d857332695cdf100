// The options of `tercet bench`.

#include "base/option_checks.h"
#include "client/cli/arguments.h"

namespace tercet::cli {

void AddBenchCommand(CLI::App& app, Arguments& arguments) {
  BenchCommand& bench = arguments.bench;
  CLI::App& sub = AddCommand(app, "bench", "Drive a server, and measure its speed and energy",
                             bench, arguments);
  sub.option_defaults()->always_capture_default();
  sub.add_option("job", bench.job, "What to measure; empty is a health check")
      ->check(CLI::IsMember({"embed", "parse", "verify", "empty"}));
  sub.add_option("--input", bench.input, "JSON Lines of {text}; by default, made-up functions");
  sub.add_option("--seconds", bench.seconds, "How long to start calls for")
      ->check(Between(0.01, 3600.0));
  sub.add_option("--concurrency", bench.concurrency, "Calls at a time")->check(CLI::Range(1, 1024));
  sub.add_option("--rate", bench.rate, "Or calls to start each second, however many are open")
      ->check(Between(0.01, 1e6))
      ->default_str("")
      ->excludes("--concurrency");
  sub.add_option("--batch", bench.batch, "Items in a call")->check(CLI::Range(1, 10'000));
  AddModelOption(sub, arguments);
}

}  // namespace tercet::cli
