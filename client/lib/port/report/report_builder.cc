#include "client/lib/port/report/report_builder.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/message_text.h"
#include "base/status.h"
#include "client/lib/port/report/function_report.h"
#include "client/lib/port/report/python_literal.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxGroups = 5000;

// Text that is equal for two cases if they show nothing new of the function.
std::string AnswerOf(const CaseResult& result) {
  const Outcome& outcome = result.expected;
  if (result.group() == 0) return outcome.text + outcome.args_after;
  // Objects are reported even if they have not changed. They are what a method that returns nothing
  // is there for, even if it always leaves them alike, as `clear` does.
  return outcome.text == "null" && !outcome.args_after.empty() ? result.args : outcome.text;
}

}  // namespace

void ReportBuilder::Add(std::vector<CaseResult> results) {
  for (CaseResult& result : results) {
    ++report_.cases;
    ++report_.counts[std::min(result.kind, CaseResult::kValue)];
    const auto keep_first = [&](std::string& slot, const std::string& what) {
      if (slot.empty()) slot = Cat(report_.CallText(result.args, 100), ": ", Shown(what, 200));
    };
    if (result.kind == CaseResult::kBothFailed)
      keep_first(first_both_failed_, result.expected.text);
    unwritten_ += result.is_unwritten() ? 1 : 0;
    if (result.kind == CaseResult::kNotCompared && !result.is_unwritten())
      keep_first(first_not_compared_, result.expected.text);
    if (!result.expected.printed.empty() && cases_that_printed_++ == 0)
      keep_first(first_printed_, JsonString(result.expected.printed));
    if (result.kind <= CaseResult::kTolerated && !result.expected.args_after.empty() &&
        result.actual.args_after.empty())
      keep_first(first_uncompared_mutation_, result.expected.args_after);
    if (result.expected.kind == Outcome::kReturned && reference_results_.size() < 2)
      reference_results_.insert(AnswerOf(result));
    if (!result.differs()) continue;
    const std::tuple key(result.kind, LikelyCause(result, operations_), result.group());
    if (smallest_.size() >= kMaxGroups && !smallest_.contains(key)) continue;
    CaseResult& kept = smallest_[key];
    if (kept.args.empty() || result.args.size() < kept.args.size()) kept = std::move(result);
  }
}

std::vector<Finding> ReportBuilder::SmallestDifferences() const {
  std::vector<Finding> findings;
  findings.reserve(smallest_.size());
  for (const auto& [key, result] : smallest_)
    findings.push_back({result, std::string(std::get<1>(key))});
  SortSmallestFirst(findings);
  return findings;
}

void ReportBuilder::AddNotes() {
  const int64_t missing = report_.count(CaseResult::kNotCompared) - unwritten_;
  if (unwritten_ > 0 && unwritten_ + missing < report_.cases)
    report_.notes.push_back(
        Cat(Count(unwritten_, "case"), " met a stub that is not filled in yet"));
  if (missing > 0)
    report_.notes.push_back(Cat("the reference gave nothing to compare on ", Count(missing, "case"),
                                ", the first ", first_not_compared_));
  if (cases_that_printed_ > 0)
    report_.notes.push_back(Cat("the reference printed on ", Count(cases_that_printed_, "case"),
                                ", the first ", first_printed_));
  if (!first_uncompared_mutation_.empty())
    report_.notes.push_back(Cat(
        R"(the reference changes its arguments, and that is not compared, since the port's replies have no "args"; the first is )",
        first_uncompared_mutation_));
}

// A function that returns None or raises has two answers. A validator that never said yes has one,
// even if it also raised.
bool ReportBuilder::SawOneAnswer() const {
  return reference_results_.size() == 1 && report_.count(CaseResult::kMatch) > 1 &&
         (report_.count(CaseResult::kBothFailed) == 0 || reference_results_.contains("false"));
}

void ReportBuilder::Finish(const std::string& stop_reason) {
  AddNotes();
  const int64_t agreed = report_.count(CaseResult::kMatch) + report_.count(CaseResult::kTolerated);
  report_.verdict = FunctionReport::kInconclusive;
  if (!report_.findings.empty()) {
    report_.verdict = FunctionReport::kDiffers;
    if (!stop_reason.empty()) report_.notes.push_back(stop_reason);
  } else if (!stop_reason.empty()) {
    report_.reason = stop_reason;
  } else if (unwritten_ > 0 && agreed * 20 <= report_.cases) {
    report_.verdict = FunctionReport::kSkipped;
    report_.reason = "a stub that it needs is not filled in yet";
  } else if (SawOneAnswer()) {
    report_.reason = Cat("the reference only ever returned ",
                         Shown(PythonLiteral(*reference_results_.begin()), 100),
                         "; show it other inputs with --examples or --from-tests");
  } else if (agreed * 20 > report_.cases) {  // Over 5% of the cases gave results to compare.
    report_.verdict = FunctionReport::kNoDifference;
  } else if (report_.count(CaseResult::kNotCompared) > report_.count(CaseResult::kBothFailed)) {
    report_.reason = "the reference gave nothing to compare on nearly all cases";
  } else {
    report_.reason =
        Cat("nearly all cases failed on both sides, the first ", first_both_failed_,
            "; give its parameters bounds, or valid inputs with --examples or --from-tests");
  }
}

}  // namespace tercet::port
