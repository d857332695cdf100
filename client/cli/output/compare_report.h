// Prints what `tercet compare` finds.

#ifndef TERCET_CLIENT_CLI_OUTPUT_COMPARE_REPORT_H_
#define TERCET_CLIENT_CLI_OUTPUT_COMPARE_REPORT_H_

#include <cstdint>
#include <string>

#include "client/cli/output/print.h"
#include "client/lib/compare/compare.h"

namespace tercet::cli {

class CompareReport final : public compare::Listener {
 public:
  explicit CompareReport(bool json) : json_(json) {}

  void OnResult(const compare::CaseLabel& label, int64_t number,
                const v1::VerifyResult& result) override;
  void OnError(const compare::CaseLabel& label, int64_t number,
               const std::string& message) override;
  void OnKeyProblem(const compare::CaseLabel& label, compare::KeyProblem problem,
                    const std::string& path) override;
  void OnUnequalRowCounts(const std::string& message) override;
  void OnWarning(const std::string& message) override { PrintError(message); }

  void PrintSummary(const compare::Totals& totals) const;

 private:
  const bool json_;
  // The text report prints only the first few findings of each kind.
  int64_t findings_ = 0;
  int64_t errors_ = 0;
  Places places_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_COMPARE_REPORT_H_
