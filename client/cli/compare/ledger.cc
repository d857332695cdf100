#include "client/cli/compare/ledger.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/number_text.h"
#include "base/status.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr int kMaxPrinted = 30;
constexpr const char* kProblemNames[] = {"missing", "extra", "repeated"};
constexpr const char* kToleranceNames[] = {"atol", "rtol", "ulp"};

std::string ToJson(const v1::Mismatch& mismatch) {
  JsonObject json;
  json.Add("place", mismatch.place())
      .Add("expected", mismatch.expected())
      .Add("actual", mismatch.actual())
      .Add("reason", mismatch.reason());
  if (!mismatch.has_absolute_error()) return json.Finish();
  json.Add("absolute_error", mismatch.absolute_error())
      .Add("relative_error", mismatch.relative_error());
  return json.Add("ulp_error", mismatch.ulp_error()).Finish();
}

std::string ToJson(const v1::Rule& rule) {
  JsonObject json;
  json.Add("preset", EnumLabel(rule.preset()))
      .Add("rtol", rule.rtol())
      .Add("atol", rule.atol())
      .Add("max_ulps", rule.max_ulps());
  json.Add("nan_equal", rule.nan_equal()).Add("signed_zeros_equal", rule.signed_zeros_equal());
  return json.Add("check_types", rule.check_types()).Finish();
}

std::string ToJson(const v1::VerifyResult& result, JsonObject json) {
  json.Add("verdict", EnumLabel(result.verdict())).Add("compared_count", result.compared_count());
  json.Add("mismatch_count", result.mismatch_count())
      .Add("tolerated_count", result.tolerated_count());
  if (result.has_first_mismatch()) json.AddRaw("first_mismatch", ToJson(result.first_mismatch()));
  if (result.has_worst_absolute()) {
    json.AddRaw("worst_absolute", ToJson(result.worst_absolute()))
        .AddRaw("worst_relative", ToJson(result.worst_relative()));
    json.AddRaw("worst_ulps", ToJson(result.worst_ulps()));
  }
  if (result.has_execution())
    json.AddRaw("rule", ToJson(result.rule()))
        .AddRaw("execution", tercet::ToJson(result.execution()));
  return json.Finish();
}

std::string Describe(const v1::Mismatch& mismatch) {
  const auto value = [](const std::string& text) { return text.empty() ? "nothing" : Shown(text); };
  return Cat("at ", Shown(mismatch.place()), ": expected ", value(mismatch.expected()), ", actual ",
             value(mismatch.actual()));
}

void PrintText(const std::string& prefix, const v1::VerifyResult& result) {
  Print(
      Cat(prefix, Count(result.mismatch_count(), "mismatch", "mismatches"),
          result.compared_count() > 0 ? Cat(" in ", Count(result.compared_count(), "value")) : ""));
  Print(Cat("  first ", Describe(result.first_mismatch()), " (", result.first_mismatch().reason(),
            ")"));
  if (!result.has_worst_absolute()) return;
  Print(Cat("  worst absolute error ", result.worst_absolute().absolute_error(), " ",
            Describe(result.worst_absolute())));
  Print(Cat("  worst relative error ", result.worst_relative().relative_error(), " ",
            Describe(result.worst_relative())));
  Print(Cat("  worst error in ULPs ", result.worst_ulps().ulp_error(), " ",
            Describe(result.worst_ulps())));
}

// Rounded up to two digits, with room for the presets' own rounding. Empty if it is of no use.
std::string Passing(int kind, double error) {
  if (kind == 2) return error > 0 && error <= 1e6 ? absl::StrFormat("%.0f", error) : "";
  const double needed = std::max(error * 1.002, 1e-300);
  if (!(needed < (kind == 1 ? 1 : 1e300))) return "";
  const double unit = std::pow(10, std::floor(std::log10(needed)) - 1);
  return absl::StrFormat("%.2g", std::ceil(needed / unit) * unit);
}

}  // namespace

JsonObject Ledger::Begin(const CaseLabel& label) const {
  JsonObject json;
  if (!file_.empty()) json.Add("file", file_);
  if (!label.noun.empty()) json.AddRaw(label.noun, label.json);
  if (label.line > 0) json.Add("line", label.line);
  return json;
}

std::string Ledger::Prefix(const CaseLabel& label) const {
  std::string prefix = file_.empty() ? "" : file_ + ": ";
  if (!label.noun.empty())
    return Cat(prefix, label.noun, " ", label.json,
               label.line > 0 ? Cat(" (line ", label.line, ")") : "", ": ");
  return label.line > 0 ? Cat(prefix, "line ", label.line, ": ") : prefix;
}

bool Ledger::HasRoomToPrint() { return ++printable_ <= kMaxPrinted; }

void Ledger::AddErrors(const v1::VerifyResult& result) {
  ++differing_;
  mismatches_ += result.mismatch_count();
  tolerable_ = tolerable_ && result.tolerable();
  worst_[0] = std::max(worst_[0], result.worst_absolute().absolute_error());
  worst_[1] = std::max(worst_[1], result.worst_relative().relative_error());
  worst_[2] = std::max(worst_[2], result.worst_ulps().ulp_error());
}

void Ledger::Add(const CaseLabel& label, const v1::VerifyResult& result) {
  ++cases_;
  tolerated_ += result.tolerated_count();
  used_tolerances_.insert(result.used_tolerances().begin(), result.used_tolerances().end());
  if (result.has_execution()) places_.Add(result.execution());
  const auto has_floats = [](const v1::Rule& rule) {
    return rule.rtol() > 0 || rule.atol() > 0 || rule.max_ulps() > 0;
  };
  const bool own_rule = label.noun == "array" && !result.used_tolerances().empty();
  if (result.has_rule() && !own_rule && (!rule_ || !has_floats(*rule_))) rule_ = result.rule();
  const bool differs = result.verdict() == v1::VERDICT_DIFFERS;
  if (differs) AddErrors(result);
  if (json_) return PrintRaw(ToJson(result, std::move(Begin(label).Add("case", cases_ + failed_))));
  if (differs && HasRoomToPrint()) PrintText(Prefix(label), result);
}

void Ledger::Add(const CaseLabel& label, Problem problem, const std::string& path) {
  ++problems_[problem];
  if (json_)
    return PrintRaw(Begin(label).Add("problem", kProblemNames[problem]).Add("path", path).Finish());
  constexpr const char* kPhrases[] = {"missing from ", "extra in ", "repeated in "};
  if (HasRoomToPrint()) Print(Cat(Prefix(label), kPhrases[problem], path));
}

void Ledger::AddError(const std::string& message) {
  ++failed_;
  if (json_) PrintRaw(Begin({}).Add("case", cases_ + failed_).Add("error", message).Finish());
  if (failed_ <= kMaxPrinted) PrintError(message);
}

void Ledger::AddCounts(size_t expected, size_t actual) {
  counts_[0] += static_cast<int64_t>(expected);
  counts_[1] += static_cast<int64_t>(actual);
}

void Ledger::AddCountMismatch(const std::string& sentence) {
  uneven_ = true;
  if (!json_) Print(sentence);
}

absl::StatusOr<ExitCode> Ledger::Finish() {
  if (failed_ > 0)
    return Invalid(Count(failed_, "case"), " could not be compared, so there is no verdict");
  uneven_ = uneven_ || problems_[kMissing] + problems_[kExtra] > 0;
  if (cases_ == 0 && !uneven_) return Invalid("both are empty, so nothing was compared");
  for (int i = 0; i < options_.tolerances_size(); ++i) {
    if (!used_tolerances_.contains(i))
      PrintError(Cat("--tolerance: nothing is at ", options_.tolerances(i).path()));
  }
  const bool same = differing_ == 0 && !uneven_;
  PrintSummary(same ? "same" : "differs");
  return same ? kAllWell : kFindings;
}

void Ledger::PrintSummary(const char* verdict) const {
  JsonObject passing;
  std::vector<std::string> flags;
  for (int kind = 0; kind < 3 && differing_ > 0 && tolerable_ && !uneven_; ++kind) {
    const std::string value = Passing(kind, worst_[kind]);
    if (value.empty()) continue;
    passing.AddRaw(kToleranceNames[kind], value);
    flags.push_back(Cat("--", kToleranceNames[kind], " ", value));
  }
  JsonObject summary;
  summary.Add("verdict", verdict).Add("expected_cases", counts_[0]).Add("actual_cases", counts_[1]);
  summary.Add("differing_cases", differing_)
      .Add("mismatch_count", mismatches_)
      .Add("tolerated_count", tolerated_);
  std::string problems;
  for (const Problem problem : {kMissing, kExtra, kRepeated}) {
    summary.Add(Cat(kProblemNames[problem], "_count"), problems_[problem]);
    if (problems_[problem] > 0)
      problems += Cat(", ", problems_[problem], " ", kProblemNames[problem]);
  }
  if (!flags.empty()) summary.AddRaw("passing_tolerance", passing.Finish());
  if (json_) return PrintRaw(summary.Finish());
  if (printable_ > kMaxPrinted)
    Print(Cat("... and ", printable_ - kMaxPrinted, " more; --json lists all"));
  if (rule_) {
    Print(Cat("Rule: ", EnumLabel(rule_->preset()), ", rtol ", rule_->rtol(), ", atol ",
              rule_->atol(), ", ulp ", rule_->max_ulps(),
              used_tolerances_.empty() ? "" : ", except where --tolerance applies"));
  }
  if (!flags.empty())
    Print(Cat("It would pass with ", absl::StrJoin(flags, ", or "),
              used_tolerances_.empty() ? "" : ", if no --tolerance were tighter"));
  Print(Cat(verdict, ": ", Count(cases_, "case"), " compared", places_.Text(), ", ", differing_,
            " differing", problems, "; ", Count(tolerated_, "value"),
            " unequal but within tolerance"));
}

}  // namespace tercet::cli
