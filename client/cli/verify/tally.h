// Gathers a function's trials into counts, and keeps the smallest disagreement of each sort.

#ifndef TERCET_CLIENT_CLI_VERIFY_TALLY_H_
#define TERCET_CLIENT_CLI_VERIFY_TALLY_H_

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/verify/causes.h"
#include "client/cli/verify/trial.h"

namespace tercet::cli {

void SortSmallestFirst(std::vector<Finding>& findings);

class Tally {
 public:
  Tally(FunctionReport& report, Uses uses) : report_(report), uses_(std::move(uses)) {}

  void Add(std::vector<Trial> trials);

  // One for each result and cause, the smallest first.
  std::vector<Finding> Disagreements() const;

  // Sets the verdict, once the report has its findings. `stop` says why it ended early, if it did.
  void Conclude(const std::string& stop);

 private:
  FunctionReport& report_;
  const Uses uses_;
  std::map<std::pair<Trial::Result, std::string_view>, Trial> smallest_;
  // The first of each, as a call and what came of it.
  std::string both_failed_;
  std::string not_compared_;
  std::string printed_;
  std::string unseen_change_;
  int64_t printing_ = 0;
  std::set<std::string> results_;  // Of the reference, up to two.
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_TALLY_H_
