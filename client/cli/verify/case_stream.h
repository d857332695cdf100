// A function's generated cases, each with the reference's outcome, a wave at a time.

#ifndef TERCET_CLIENT_CLI_VERIFY_CASE_STREAM_H_
#define TERCET_CLIENT_CLI_VERIFY_CASE_STREAM_H_

#include <string>
#include <vector>

#include "client/cli/verify/patience.h"
#include "client/cli/verify/reference.h"
#include "client/cli/verify/trial.h"

namespace tercet::cli {

// Gives `cases` the reference's outcomes. Those after the one that is `enough` are dropped.
absl::StatusOr<std::vector<Trial>> RunReference(Reference& reference, const std::string& function,
                                                std::vector<std::string> cases,
                                                const Side::Enough& enough);

class CaseStream {
 public:
  CaseStream(Reference& reference, const v1::ReferenceFunction& function, Client& client);

  // Empty at the end.
  absl::StatusOr<std::vector<Trial>> Next();

  int64_t total() const { return total_; }
  // Why it ended early, or nothing.
  std::string StopReason() const;
  // How the inputs were narrowed, or nothing.
  std::string Narrowing() const;

 private:
  bool Learn(std::string_view args, const Outcome& outcome);

  Reference& reference_;
  Client& client_;
  const int64_t total_;
  v1::GenerateInputsRequest request_;  // For the next wave.
  std::string narrowed_;
  Patience patience_{kReferenceStalls};
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_CASE_STREAM_H_
