// Has the server generate a function's cases, and runs them on the reference, a wave at a time.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_CASE_STREAM_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_CASE_STREAM_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/process/failure_budget.h"
#include "client/lib/port/reference/corpus.h"
#include "client/lib/port/reference/reference.h"
#include "client/lib/port/report/case_result.h"

namespace tercet::port {

// Examples come first. Cases that reach new code are kept, and the server mutates them in later
// waves. When cases take the reference too much time or memory, the server is told, and narrows the
// inputs of later waves.
class CaseStream {
 public:
  CaseStream(Reference& reference, const DrivenFunction& function, Client& client);

  // The next wave of cases, each with the reference's outcome. Empty at the end.
  absl::StatusOr<std::vector<CaseResult>> Next();

  // How many cases there are, unless the stream ends early. 0 if that depends on the time.
  int64_t total() const { return deadline_ ? 0 : total_; }
  const Corpus& corpus() const { return corpus_; }
  // Why the stream ended early. Empty if it did not.
  std::string StopReason() const;
  // A note for the user on how the inputs were narrowed. Empty if they were not.
  std::string NarrowingNote() const;

 private:
  // Those of the function's examples and saved corpus that fit its types and
  // bounds.
  absl::StatusOr<std::vector<std::string>> FittingExamples();
  // Gives the request what the last wave has taught.
  void Guide(bool complete);
  // Whether the runner has given up on many cases, and on over a quarter of all.
  bool IsTooSlow() const;
  // Remembers the case if it was too costly. Returns true if that changes the cases after it.
  bool NarrowIfCostly(std::string_view args, const Outcome& outcome);

  Reference& reference_;
  const DrivenFunction& function_;
  Client& client_;
  int64_t total_;
  v1::GenerateInputsRequest request_;  // For the next wave.
  std::string narrowed_;               // Such as "n <= 46340".
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::vector<std::string> examples_;  // They take the place of the first cases.
  int64_t cases_run_ = 0;
  int64_t given_up_ = 0;
  bool traces_ = true;
  Corpus corpus_;
  FailureBudget budget_ = FailureBudget::ForReference();
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_CASE_STREAM_H_
