#include "client/cli/verify/tally.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/cli/verify/report.h"

namespace tercet::cli {

void SortSmallestFirst(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return finding.trial.args.size(); });
}

void Tally::Add(std::vector<Trial> trials) {
  for (Trial& trial : trials) {
    ++report_.cases;
    ++report_.counts[std::min(trial.result, Trial::kValue)];
    const auto keep_first = [&](std::string& slot, const std::string& what) {
      if (slot.empty()) slot = Cat(CallText(report_, trial.args, 100), ": ", Shown(what, 200));
    };
    if (trial.result == Trial::kBothFailed) keep_first(both_failed_, trial.expected.text);
    if (trial.result == Trial::kNotCompared) keep_first(not_compared_, trial.expected.text);
    if (!trial.expected.stray.empty() && printing_++ == 0)
      keep_first(printed_, JsonString(trial.expected.stray));
    if (trial.result <= Trial::kTolerated && !trial.expected.args_after.empty() &&
        trial.actual.args_after.empty())
      keep_first(unseen_change_, trial.expected.args_after);
    if (trial.expected.kind == Outcome::kReturned && results_.size() < 2)
      results_.insert(trial.expected.text + trial.expected.args_after);
    if (!trial.differs()) continue;
    Trial& kept = smallest_[{trial.result, LikelyCause(trial, uses_)}];
    if (kept.args.empty() || trial.args.size() < kept.args.size()) kept = std::move(trial);
  }
}

std::vector<Finding> Tally::Disagreements() const {
  std::vector<Finding> findings;
  findings.reserve(smallest_.size());
  for (const auto& [sort, trial] : smallest_) findings.push_back({trial, std::string(sort.second)});
  SortSmallestFirst(findings);
  return findings;
}

void Tally::Conclude(const std::string& stop) {
  const int64_t missing = report_.count(Trial::kNotCompared);
  if (missing > 0)
    report_.notes.push_back(Cat("the reference gave nothing to compare on ", Count(missing, "case"),
                                ", the first ", not_compared_));
  if (printing_ > 0)
    report_.notes.push_back(
        Cat("the reference printed on ", Count(printing_, "case"), ", the first ", printed_));
  if (!unseen_change_.empty())
    report_.notes.push_back(Cat(
        R"(the reference changes its arguments, and that is not compared, since the port's replies have no "args"; the first is )",
        unseen_change_));
  if (results_.size() == 1 && report_.count(Trial::kMatch) > 1 && report_.findings.empty())
    report_.notes.push_back(Cat("the reference only ever returned ", Shown(*results_.begin(), 100),
                                ", so these inputs may not reach its other branches"));
  const int64_t agreed = report_.count(Trial::kMatch) + report_.count(Trial::kTolerated);
  report_.verdict = FunctionReport::kInconclusive;
  if (!report_.findings.empty()) {
    report_.verdict = FunctionReport::kDiffers;
    if (!stop.empty()) report_.notes.push_back(stop);
  } else if (!stop.empty()) {
    report_.reason = stop;
  } else if (agreed * 20 > report_.cases) {
    report_.verdict = FunctionReport::kNoDifference;
  } else if (missing > report_.count(Trial::kBothFailed)) {
    report_.reason = "the reference gave nothing to compare on nearly all cases";
  } else {
    report_.reason = Cat("nearly all cases failed on both sides, the first ", both_failed_,
                         "; give its parameters bounds");
  }
}

}  // namespace tercet::cli
