// tercet bench

#include <cmath>
#include <memory>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/output/bench_report.h"
#include "client/cli/output/print.h"
#include "client/lib/bench/driver.h"
#include "client/lib/bench/traffic.h"

namespace tercet::cli {
namespace {

class BenchCommand final : public ClientCommand {
 public:
  BenchCommand() : ClientCommand("bench", "Drive a server, and measure its speed and energy") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("job", workload_.job, "What to measure; empty is a health check")
        .OneOf({"embed", "parse", "verify", "empty"})
        .ShowDefault();
    flags.Add("--input", workload_.input, "JSON Lines of {text}; by default, made-up functions");
    flags.Add("--seconds", pace_.seconds, "How long to start calls for")
        .Between(0.01, 3600)
        .ShowDefault();
    flags.Add("--concurrency", pace_.concurrency, "Calls at a time")
        .InShownRange(1, 1024)
        .ShowDefault();
    flags.Add("--rate", pace_.rate, "Or calls to start each second, however many are open")
        .Between(0.01, 1e6)
        .Excludes("--concurrency");
    flags.Add("--batch", workload_.batch, "Items in a call").InShownRange(1, 10'000).ShowDefault();
    AddModelFlag(flags);
  }

  bool NeedsRunningServer() const override { return true; }
  absl::StatusOr<ExitCode> Call(Client& client) override;

  bench::Workload workload_;
  bench::Pace pace_ = {.seconds = 10, .concurrency = 4};
};

absl::StatusOr<ExitCode> BenchCommand::Call(Client& client) {
  workload_.model = request_model();
  ASSIGN_OR_RETURN(const bench::Traffic traffic, bench::TrafficOf(workload_));
  ASSIGN_OR_RETURN(const bench::Load load, bench::Measure(client, traffic, pace_));
  if (load.offered_rate < 0.95 * pace_.rate) {
    PrintError(Cat("this machine started only ", std::llround(load.offered_rate),
                   " calls a second, so the server was not offered --rate"));
  }
  if (load.latencies.empty()) {
    return Annotate(load.last_failure, Cat("no call was answered (", load.refusals.size(),
                                           " refused, ", load.late, " late)"));
  }
  PrintBenchReport(workload_.job, load, json());
  return kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewBenchCommand() { return std::make_unique<BenchCommand>(); }

}  // namespace tercet::cli
