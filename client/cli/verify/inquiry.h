// Holds one function's port against the reference, and shrinks what disagrees.

#ifndef TERCET_CLIENT_CLI_VERIFY_INQUIRY_H_
#define TERCET_CLIENT_CLI_VERIFY_INQUIRY_H_

#include <optional>
#include <string>
#include <vector>

#include "client/cli/verify/port.h"
#include "client/cli/verify/reference.h"
#include "client/cli/verify/tally.h"

namespace tercet::cli {

class Inquiry {
 public:
  Inquiry(Reference& reference, const v1::ReferenceFunction& function, Port& port, Client& client,
          const v1::VerifyOptions& options);

  // `saved` are tried first, if they still fit the function. They are not counted.
  absl::StatusOr<FunctionReport> Explore(const std::vector<std::string>& saved) &&;

  // Runs just this case.
  absl::StatusOr<FunctionReport> Check(const std::string& args) &&;

 private:
  absl::StatusOr<std::vector<Trial>> Try(std::vector<std::string> cases, const Side::Enough& enough,
                                         bool singly = false);
  absl::StatusOr<v1::ShrinkInputResponse> Propose(const std::string& args, int64_t position,
                                                  int count);
  absl::StatusOr<std::vector<Finding>> TrySaved(const std::vector<std::string>& saved);
  absl::StatusOr<Finding> Shrink(Finding finding);
  absl::Status Report(const Finding& finding);
  // False if the reference gives something else for the same arguments.
  absl::StatusOr<bool> IsRepeatable(const Trial& trial);

  Reference& reference_;
  const v1::ReferenceFunction& function_;
  Port& port_;
  Client& client_;
  const v1::VerifyOptions options_;
  const Uses uses_;
  FunctionReport report_;
  std::string unrepeatable_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_INQUIRY_H_
