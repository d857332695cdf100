// The Python original: its functions, and the processes that run them.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/reference/corpus.h"
#include "client/lib/port/reference/describe.h"
#include "client/lib/port/reference/earlier_values.h"
#include "client/lib/port/report/case_result.h"
#include "client/lib/port/storage/case_file.h"

namespace tercet::port {

class Reference {
 public:
  // Describes the functions, and starts Python unless all are skipped. Fails if the module cannot
  // be imported. `port` may be empty.
  static absl::StatusOr<Reference> Open(const ReferenceOptions& options, const PortOptions& port,
                                        const RunLimits& limits, Client& client);

  // Runs `cases`, up to the one at which `stop` returns true. Each result has only its arguments
  // and the reference's outcome.
  absl::StatusOr<std::vector<CaseResult>> Run(const std::string& function,
                                              std::vector<std::string> cases,
                                              const StopCondition& stop);

  // The same with no tracing, which slows a call and so can change a result that depends on time.
  absl::StatusOr<std::vector<CaseResult>> RunUntraced(const std::string& function,
                                                      std::vector<std::string> cases,
                                                      const StopCondition& stop) {
    return Run("<untraced>" + function, std::move(cases), stop);
  }

  // Makes the next cases run in processes that have run no other.
  void Restart();

  // A case as lines of Python. Empty if the function's types come from the source.
  absl::StatusOr<std::vector<std::string>> Show(const DrivenFunction& function,
                                                const std::string& args);

  // The function's share of the time that is left of --seconds. Call it once for each, in order.
  double TakeSeconds();

  // The cases in the --corpus file.
  const std::vector<std::string>& CorpusOf(const std::string& function) {
    return corpus_[function];
  }
  // Replaces those, and keeps values for later functions.
  absl::Status SaveCorpus(const DrivenFunction& function, const Corpus& corpus);
  const EarlierValues& earlier_values() const { return earlier_values_; }

  const ReferenceOptions& options() const { return options_; }
  const Config& config() const { return config_; }
  const PythonRunner& runner() const { return *runner_; }
  // Those that were asked for. One that cannot be run has a skip_reason.
  const std::vector<DrivenFunction>& functions() const { return description_.functions; }
  const std::string& root() const { return description_.root; }

 private:
  ReferenceOptions options_;
  Config config_;
  Description description_;
  CasesByFunction corpus_;
  EarlierValues earlier_values_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  int64_t functions_left_ = 0;
  std::unique_ptr<PythonRunner> runner_;
  std::unique_ptr<ProcessPool> pool_;
  bool has_run_ = false;  // Whether the pool's processes have.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_
