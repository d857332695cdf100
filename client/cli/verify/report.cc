#include "client/cli/verify/report.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr size_t kMaxShown = 600;

const char* ResultName(Trial::Result result) {
  constexpr const char* kNames[] = {"value",    "mutation", "port_failed", "reference_failed",
                                    "protocol", "crash",    "hang",        "memory"};
  return kNames[result - Trial::kValue];
}

std::string OutcomeText(const Outcome& outcome, const Trial& trial) {
  if (trial.result == Trial::kMutation)
    return Cat("leaves the arguments as ",
               Shown(outcome.args_after.empty() ? trial.args : outcome.args_after, kMaxShown));
  const std::string printed =
      outcome.stray.empty() ? "" : Cat(", and prints ", Shown(JsonString(outcome.stray)));
  if (outcome.kind == Outcome::kReturned) return Shown(outcome.text, kMaxShown) + printed;
  const char* verb = outcome.kind == Outcome::kRaised
                         ? "fails: "
                         : (outcome.kind == Outcome::kBadReply ? "breaks the protocol: " : "");
  return Cat(verb, Shown(outcome.text, kMaxShown), printed);
}

std::string CountsText(const FunctionReport& report) {
  constexpr const char* kLabels[] = {"match", "within tolerance", "both failed", "not compared",
                                     "differ"};
  std::string text = Count(report.cases, "case");
  for (size_t i = 0, listed = 0; i < report.counts.size(); ++i) {
    if (report.counts[i] > 0)
      text += Cat(listed++ == 0 ? ": " : ", ", report.counts[i], " ", kLabels[i]);
  }
  return text;
}

std::string ToJson(const Outcome& outcome, bool with_args) {
  JsonObject json;
  outcome.kind == Outcome::kReturned
      ? json.AddRaw("result", outcome.text)
      : json.Add(outcome.kind == Outcome::kRaised ? "error" : "fault", outcome.text);
  if (with_args && !outcome.args_after.empty()) json.AddRaw("args", outcome.args_after);
  if (!outcome.stray.empty()) json.Add("printed", outcome.stray);
  return json.Finish();
}

std::string ToJson(const Finding& finding) {
  const Trial& trial = finding.trial;
  const bool mutation = trial.result == Trial::kMutation;
  JsonObject json;
  json.AddRaw("args", trial.args)
      .Add("kind", ResultName(trial.result))
      .AddRaw("reference", ToJson(trial.expected, mutation))
      .AddRaw("port", ToJson(trial.actual, mutation));
  if (!trial.path.empty()) json.Add("path", Shown(trial.path));
  if (!trial.reason.empty()) json.Add("reason", trial.reason);
  if (!finding.cause.empty()) json.Add("cause", finding.cause);
  return json.Add("replay", finding.replay).Finish();
}

std::string Xml(std::string_view text) {
  return absl::StrReplaceAll(Shown(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace

std::string CallText(const FunctionReport& report, std::string_view args, size_t most) {
  std::vector<std::string> parts;
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(args);
  for (const Json* value :
       document.ok() ? document->root().Elements() : std::vector<const Json*>()) {
    const bool named = parts.size() < report.parameters.size();
    parts.push_back(
        Cat(named ? report.parameters[parts.size()] + "=" : "", Shown(value->text(), most)));
  }
  return Cat(report.name, "(", absl::StrJoin(parts, ", "), ")");
}

const char* VerdictName(FunctionReport::Verdict verdict) {
  constexpr const char* kNames[] = {"differs", "no_difference", "inconclusive", "skipped"};
  return kNames[verdict];
}

std::vector<std::string> ToLines(const FunctionReport& report) {
  const bool found_none = report.verdict == FunctionReport::kNoDifference;
  std::vector<std::string> lines = {
      Cat(report.name, ": ", found_none ? "no difference found" : VerdictName(report.verdict),
          report.verdict == FunctionReport::kSkipped ? "" : Cat(" (", CountsText(report), ")"))};
  if (!report.reason.empty()) lines.push_back(Cat("  ", report.reason));
  for (const auto& [trial, cause, replay] : report.findings) {
    lines.push_back(Cat("  ", CallText(report, trial.args, kMaxShown)));
    lines.push_back(Cat("    reference: ", OutcomeText(trial.expected, trial)));
    lines.push_back(Cat("    port:      ", OutcomeText(trial.actual, trial)));
    const auto there = [](const std::string& json) {
      return json.empty() ? "nothing" : Shown(json);
    };
    if (trial.path.size() > 1) {
      lines.push_back(Cat("    at ", Shown(trial.path), ": ", there(trial.expected_there),
                          " against ", there(trial.actual_there), " (", trial.reason, ")"));
    } else if (!trial.reason.empty()) {
      lines.push_back(Cat("    at $: ", trial.reason));
    }
    if (trial.result == Trial::kProtocol && trial.actual.answered() && trial.reason.empty())
      lines.emplace_back(
          "    a port's standard output is only for replies; print to standard error");
    if (!cause.empty()) lines.push_back(Cat("    likely cause: ", cause));
    lines.push_back(Cat("    replay: ", replay));
  }
  for (const std::string& note : report.notes) lines.push_back(Cat("  note: ", note));
  return lines;
}

std::string ToJson(const FunctionReport& report) {
  std::vector<std::string> findings;
  findings.reserve(report.findings.size());
  for (const Finding& finding : report.findings) findings.push_back(ToJson(finding));
  std::vector<std::string> notes(report.notes.size());
  std::ranges::transform(report.notes, notes.begin(), JsonString);
  JsonObject json;
  json.Add("function", report.name).Add("verdict", VerdictName(report.verdict));
  if (!report.reason.empty()) json.Add("reason", report.reason);
  json.Add("cases", report.cases);
  constexpr const char* kKeys[] = {"matched", "within_tolerance", "both_failed", "not_compared",
                                   "differed"};
  for (size_t i = 0; i < report.counts.size(); ++i) json.Add(kKeys[i], report.counts[i]);
  json.AddArray("findings", findings).AddArray("notes", notes);
  if (!report.execution.device().empty())
    json.AddRaw("execution", tercet::ToJson(report.execution));
  // Only strings can hold what it escapes, but for a tab or a return between values.
  std::string text = json.Finish();
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\r'; }, ' ');
  return Shown(text);
}

std::string ToJunit(std::string_view suite, std::span<const FunctionReport> reports) {
  const auto count = [&](FunctionReport::Verdict verdict) {
    return std::ranges::count(reports, verdict, &FunctionReport::verdict);
  };
  std::string xml =
      Cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"",
          Xml(suite), "\" tests=\"", reports.size(), "\" failures=\"",
          count(FunctionReport::kDiffers), R"(" errors="0" skipped=")",
          count(FunctionReport::kSkipped) + count(FunctionReport::kInconclusive), "\">\n");
  for (const FunctionReport& report : reports) {
    std::string body;
    for (const std::string& line : ToLines(report)) body += Xml(line) + "\n";
    xml += Cat("<testcase classname=\"", Xml(suite), "\" name=\"", Xml(report.name), "\">");
    if (report.verdict == FunctionReport::kDiffers) {
      const Trial& first = report.findings[0].trial;
      xml += Cat("<failure type=\"", ResultName(first.result), "\" message=\"",
                 Xml(CallText(report, first.args, 100)), "\">", body, "</failure>");
    } else if (report.verdict == FunctionReport::kNoDifference) {
      xml += Cat("<system-out>", body, "</system-out>");
    } else {
      xml +=
          Cat("<skipped message=\"", VerdictName(report.verdict), ": ", Xml(report.reason), "\"/>");
    }
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace tercet::cli
