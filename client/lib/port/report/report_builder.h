// Counts a function's results into its report, and decides the verdict.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_REPORT_BUILDER_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_REPORT_BUILDER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "client/lib/port/report/case_result.h"
#include "client/lib/port/report/function_report.h"
#include "client/lib/port/report/likely_cause.h"

namespace tercet::port {

class ReportBuilder {
 public:
  // `report` must outlive the builder.
  ReportBuilder(FunctionReport& report, Operations operations)
      : report_(report), operations_(std::move(operations)) {}

  void Add(std::vector<CaseResult> results);

  // The smallest case for each kind of difference, likely cause and path, the smallest first.
  std::vector<Finding> SmallestDifferences() const;

  // Sets the report's verdict, reason and notes. Set its findings first. `stop_reason` says why the
  // cases ended early, and is empty if they did not.
  void Finish(const std::string& stop_reason);

 private:
  void AddNotes();
  bool SawOneAnswer() const;

  FunctionReport& report_;
  const Operations operations_;
  std::map<std::tuple<CaseResult::Kind, std::string_view, int64_t>, CaseResult> smallest_;
  // Examples for the notes, each like "f(x=1): ValueError".
  std::string first_both_failed_;
  std::string first_not_compared_;
  std::string first_printed_;
  std::string first_uncompared_mutation_;
  int64_t unwritten_ = 0;
  int64_t cases_that_printed_ = 0;
  std::set<std::string> reference_results_;  // Two are enough to show that they vary.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_REPORT_BUILDER_H_
