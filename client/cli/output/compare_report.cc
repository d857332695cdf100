#include "client/cli/output/compare_report.h"

#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr int kMaxPrinted = 30;
constexpr const char* kProblemNames[] = {"missing", "extra", "repeated"};

std::string MismatchToJson(const v1::Mismatch& mismatch) {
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

std::string RuleToJson(const v1::Rule& rule) {
  JsonObject json;
  json.Add("preset", EnumLabel(rule.preset()))
      .Add("rtol", rule.rtol())
      .Add("atol", rule.atol())
      .Add("max_ulps", rule.max_ulps());
  json.Add("nan_equal", rule.nan_equal()).Add("signed_zeros_equal", rule.signed_zeros_equal());
  return json.Add("check_types", rule.check_types()).Finish();
}

std::string ResultToJson(const v1::VerifyResult& result, JsonObject json) {
  json.Add("verdict", EnumLabel(result.verdict())).Add("compared_count", result.compared_count());
  json.Add("mismatch_count", result.mismatch_count())
      .Add("tolerated_count", result.tolerated_count());
  if (result.has_first_mismatch())
    json.AddRaw("first_mismatch", MismatchToJson(result.first_mismatch()));
  if (result.has_worst_absolute()) {
    json.AddRaw("worst_absolute", MismatchToJson(result.worst_absolute()))
        .AddRaw("worst_relative", MismatchToJson(result.worst_relative()));
    json.AddRaw("worst_ulps", MismatchToJson(result.worst_ulps()));
  }
  if (result.has_execution())
    json.AddRaw("rule", RuleToJson(result.rule())).AddRaw("execution", ToJson(result.execution()));
  return json.Finish();
}

std::string MismatchText(const v1::Mismatch& mismatch) {
  const auto value = [](const std::string& text) { return text.empty() ? "nothing" : Shown(text); };
  return Cat("at ", Shown(mismatch.place()), ": expected ", value(mismatch.expected()), ", actual ",
             value(mismatch.actual()));
}

void PrintMismatches(const std::string& prefix, const v1::VerifyResult& result) {
  Print(
      Cat(prefix, Count(result.mismatch_count(), "mismatch", "mismatches"),
          result.compared_count() > 0 ? Cat(" in ", Count(result.compared_count(), "value")) : ""));
  Print(Cat("  first ", MismatchText(result.first_mismatch()), " (",
            result.first_mismatch().reason(), ")"));
  if (!result.has_worst_absolute()) return;
  Print(Cat("  worst absolute error ", result.worst_absolute().absolute_error(), " ",
            MismatchText(result.worst_absolute())));
  Print(Cat("  worst relative error ", result.worst_relative().relative_error(), " ",
            MismatchText(result.worst_relative())));
  Print(Cat("  worst error in ULPs ", result.worst_ulps().ulp_error(), " ",
            MismatchText(result.worst_ulps())));
}

JsonObject LabelToJson(const compare::CaseLabel& label) {
  JsonObject json;
  if (!label.file.empty()) json.Add("file", label.file);
  if (!label.noun.empty()) json.AddRaw(label.noun, label.name_json);
  if (label.line > 0) json.Add("line", label.line);
  return json;
}

std::string LabelPrefix(const compare::CaseLabel& label) {
  std::string prefix = label.file.empty() ? "" : Cat(label.file, ": ");
  if (!label.noun.empty())
    return Cat(prefix, label.noun, " ", label.name_json,
               label.line > 0 ? Cat(" (line ", label.line, ")") : "", ": ");
  return label.line > 0 ? Cat(prefix, "line ", label.line, ": ") : prefix;
}

void PrintTotalsJson(const compare::Totals& totals) {
  JsonObject json;
  json.Add("verdict", totals.same() ? "same" : "differs")
      .Add("expected_cases", totals.expected_cases)
      .Add("actual_cases", totals.actual_cases)
      .Add("differing_cases", totals.differing_cases)
      .Add("mismatch_count", totals.mismatched_values)
      .Add("tolerated_count", totals.tolerated_values);
  for (size_t i = 0; i < std::size(kProblemNames); ++i)
    json.Add(Cat(kProblemNames[i], "_count"), totals.key_problems[i]);
  if (const std::vector<compare::Tolerance> passing = totals.PassingTolerances();
      !passing.empty()) {
    JsonObject tolerances;
    for (const auto& [name, value] : passing) tolerances.AddRaw(name, value);
    json.AddRaw("passing_tolerance", tolerances.Finish());
  }
  PrintRaw(json.Finish());
}

}  // namespace

void CompareReport::OnResult(const compare::CaseLabel& label, int64_t number,
                             const v1::VerifyResult& result) {
  if (json_)
    return PrintRaw(ResultToJson(result, std::move(LabelToJson(label).Add("case", number))));
  if (result.has_execution()) places_.Add(result.execution());
  if (result.verdict() == v1::VERDICT_DIFFERS && ++findings_ <= kMaxPrinted)
    PrintMismatches(LabelPrefix(label), result);
}

void CompareReport::OnError(const compare::CaseLabel& label, int64_t number,
                            const std::string& message) {
  if (json_) PrintRaw(LabelToJson(label).Add("case", number).Add("error", message).Finish());
  if (++errors_ <= kMaxPrinted) PrintError(message);
}

void CompareReport::OnKeyProblem(const compare::CaseLabel& label, compare::KeyProblem problem,
                                 const std::string& path) {
  if (json_)
    return PrintRaw(
        LabelToJson(label).Add("problem", kProblemNames[problem]).Add("path", path).Finish());
  constexpr const char* kPhrases[] = {"missing from ", "extra in ", "repeated in "};
  if (++findings_ <= kMaxPrinted) Print(Cat(LabelPrefix(label), kPhrases[problem], path));
}

void CompareReport::OnUnequalRowCounts(const std::string& message) {
  if (!json_) Print(message);
}

void CompareReport::PrintSummary(const compare::Totals& totals) const {
  if (json_) return PrintTotalsJson(totals);
  if (findings_ > kMaxPrinted)
    Print(Cat("... and ", findings_ - kMaxPrinted, " more; --json lists all"));
  const bool one_rule = totals.used_tolerances.empty();
  if (const std::optional<v1::Rule>& rule = totals.rule) {
    Print(Cat("Rule: ", EnumLabel(rule->preset()), ", rtol ", rule->rtol(), ", atol ", rule->atol(),
              ", ulp ", rule->max_ulps(), one_rule ? "" : ", except where --tolerance applies"));
  }
  std::vector<std::string> flags;
  for (const auto& [name, value] : totals.PassingTolerances())
    flags.push_back(Cat("--", name, " ", value));
  if (!flags.empty())
    Print(Cat("It would pass with ", absl::StrJoin(flags, ", or "),
              one_rule ? "" : ", if no --tolerance were tighter"));
  std::string problems;
  for (size_t i = 0; i < std::size(kProblemNames); ++i) {
    if (totals.key_problems[i] > 0)
      problems += Cat(", ", totals.key_problems[i], " ", kProblemNames[i]);
  }
  Print(Cat(totals.same() ? "same" : "differs", ": ", Count(totals.compared_cases, "case"),
            " compared", places_.Text(), ", ", totals.differing_cases, " differing", problems, "; ",
            Count(totals.tolerated_values, "value"), " unequal but within tolerance"));
}

}  // namespace tercet::cli
