#include "client/cli/output/port_report.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/lib/port/report/python_literal.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

using port::CaseResult;
using port::Finding;
using port::FunctionReport;
using port::Outcome;
using port::PythonLiteral;

constexpr size_t kMaxShown = 600;

const char* KindName(CaseResult::Kind kind) {
  constexpr const char* kNames[] = {"value",       "mutation", "port_failed", "reference_failed",
                                    "error_class", "protocol", "panic",       "crash",
                                    "hang",        "memory"};
  return kNames[kind - CaseResult::kValue];
}

const char* VerdictName(FunctionReport::Verdict verdict) {
  constexpr const char* kNames[] = {"differs", "no_difference", "inconclusive", "skipped"};
  return kNames[verdict];
}

std::string OutcomeText(const Outcome& outcome, const CaseResult& result, char quote) {
  if (result.kind == CaseResult::kMutation)
    return Cat(
        "leaves the arguments as ",
        Shown(PythonLiteral(outcome.args_after.empty() ? result.args : outcome.args_after, quote),
              kMaxShown));
  const std::string printed =
      outcome.printed.empty() ? "" : Cat(", and prints ", Shown(JsonString(outcome.printed)));
  if (outcome.kind == Outcome::kReturned)
    return Shown(PythonLiteral(outcome.text, quote), kMaxShown) + printed;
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

// Such as "3,7-12". A range goes on to the next line that ran, or to a gap of a few lines.
std::string LineRanges(const std::set<int>& missed, const std::set<int>& run) {
  std::vector<std::pair<int, int>> ranges;
  for (const int line : missed) {
    if (ranges.empty() || line > ranges.back().second + 3 ||
        run.upper_bound(ranges.back().second) != run.upper_bound(line))
      ranges.emplace_back(line, line);
    ranges.back().second = line;
  }
  return absl::StrJoin(ranges, ",", [](std::string* out, const auto& range) {
    *out += range.first == range.second ? Cat(range.first) : Cat(range.first, "-", range.second);
  });
}

std::string CoverageText(const port::Coverage& coverage) {
  std::vector<std::string> files;
  for (const auto& [path, lines] : coverage.missed)
    files.push_back(Cat(
        path, ":",
        LineRanges(lines, coverage.run.contains(path) ? coverage.run.at(path) : std::set<int>())));
  return Cat("reached ", coverage.reached, " of ", coverage.branches, " branches",
             files.empty() ? "" : Cat("; never ran ", Shown(absl::StrJoin(files, " "), 200)));
}

std::string CoverageToJson(const port::Coverage& coverage) {
  JsonObject missed;
  for (const auto& [path, lines] : coverage.missed)
    missed.AddRaw(path, Cat("[", absl::StrJoin(lines, ","), "]"));
  return JsonObject()
      .Add("reached", coverage.reached)
      .Add("branches", coverage.branches)
      .AddRaw("missed_lines", missed.Finish())
      .Finish();
}

std::string OutcomeToJson(const Outcome& outcome, bool with_args) {
  JsonObject json;
  if (outcome.kind == Outcome::kReturned) {
    json.AddRaw("result", outcome.text);
  } else {
    json.Add(outcome.kind == Outcome::kRaised ? "error" : "fault", outcome.text);
  }
  if (with_args && !outcome.args_after.empty()) json.AddRaw("args", outcome.args_after);
  if (!outcome.printed.empty()) json.Add("printed", outcome.printed);
  return json.Finish();
}

std::string FindingToJson(const Finding& finding, const std::string& replay) {
  const CaseResult& result = finding.result;
  const bool mutation = result.kind == CaseResult::kMutation;
  JsonObject json;
  json.AddRaw("args", result.args)
      .Add("kind", KindName(result.kind))
      .AddRaw("reference", OutcomeToJson(result.expected, mutation))
      .AddRaw("port", OutcomeToJson(result.actual, mutation));
  if (!result.path.empty()) json.Add("path", Shown(result.path));
  if (!result.reason.empty()) json.Add("reason", result.reason);
  if (!finding.cause.empty()) json.Add("cause", finding.cause);
  if (!finding.calls.empty()) json.AddArray("calls", JsonStrings(finding.calls));
  return json.Add("replay", replay).Finish();
}

std::string Xml(std::string_view text) { return EscapeMarkup(Shown(text)); }

std::string SuiteToJunit(std::string_view suite, std::span<const FunctionReport> reports,
                         const ReplayLine& replay) {
  const auto count = [&](FunctionReport::Verdict verdict) {
    return std::ranges::count(reports, verdict, &FunctionReport::verdict);
  };
  std::string xml =
      Cat("<testsuite name=\"", Xml(suite), "\" tests=\"", reports.size(), "\" failures=\"",
          count(FunctionReport::kDiffers), R"(" errors="0" skipped=")",
          count(FunctionReport::kSkipped) + count(FunctionReport::kInconclusive), "\">\n");
  for (const FunctionReport& report : reports) {
    std::string body;
    for (const std::string& line : ReportLines(report, replay)) body += Xml(line) + "\n";
    xml += Cat("<testcase classname=\"", Xml(suite), "\" name=\"", Xml(report.name), "\">");
    if (report.verdict == FunctionReport::kDiffers) {
      const CaseResult& first = report.findings[0].result;
      xml += Cat("<failure type=\"", KindName(first.kind), "\" message=\"",
                 Xml(report.CallText(first.args, 100)), "\">", body, "</failure>");
    } else if (report.verdict == FunctionReport::kNoDifference) {
      xml += Cat("<system-out>", body, "</system-out>");
    } else {
      xml +=
          Cat("<skipped message=\"", VerdictName(report.verdict), ": ", Xml(report.reason), "\"/>");
    }
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n";
}

}  // namespace

std::string EscapeMarkup(std::string_view text) {
  return absl::StrReplaceAll(ToAbsl(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::vector<std::string> ReportLines(const FunctionReport& report, const ReplayLine& replay) {
  const bool found_none = report.verdict == FunctionReport::kNoDifference;
  std::vector<std::string> lines = {
      Cat(report.name, ": ", found_none ? "no difference found" : VerdictName(report.verdict),
          report.verdict == FunctionReport::kSkipped ? "" : Cat(" (", CountsText(report), ")"))};
  if (!report.reason.empty()) lines.push_back(Cat("  ", report.reason));
  for (const auto& [result, cause, calls] : report.findings) {
    // Python's repr has written the calls, and their values take the same quotes.
    const char quote = calls.empty() ? '"' : '\'';
    if (calls.empty()) lines.push_back(Cat("  ", report.CallText(result.args, kMaxShown)));
    for (const std::string& call : calls) lines.push_back(Cat("  ", Shown(call, 4 * kMaxShown)));
    lines.push_back(Cat("    reference: ", OutcomeText(result.expected, result, quote)));
    lines.push_back(Cat("    port:      ", OutcomeText(result.actual, result, quote)));
    const auto there = [quote](const std::string& json) {
      return json.empty() ? "nothing" : Shown(PythonLiteral(json, quote));
    };
    if (result.path.size() > 1) {
      lines.push_back(Cat("    at ", Shown(result.path), ": ", there(result.expected_at_path),
                          " against ", there(result.actual_at_path), " (", result.reason, ")"));
    } else if (!result.reason.empty()) {
      lines.push_back(Cat("    at $: ", result.reason));
    }
    if (result.kind == CaseResult::kProtocol && result.actual.answered() && result.reason.empty())
      lines.emplace_back(
          "    a port's standard output is only for replies; print to standard error");
    if (!cause.empty()) lines.push_back(Cat("    likely cause: ", cause));
    lines.push_back(Cat("    replay: ", replay(report, result)));
  }
  if (report.coverage && report.coverage->reached < report.coverage->branches)
    lines.push_back(Cat("  ", CoverageText(*report.coverage)));
  for (const std::string& note : report.notes) lines.push_back(Cat("  note: ", note));
  return lines;
}

std::string ReportToJson(const FunctionReport& report, const std::string& module,
                         const ReplayLine& replay) {
  std::vector<std::string> findings;
  findings.reserve(report.findings.size());
  for (const Finding& finding : report.findings)
    findings.push_back(FindingToJson(finding, replay(report, finding.result)));
  JsonObject json;
  json.Add("function", report.name).Add("verdict", VerdictName(report.verdict));
  if (!module.empty()) json.Add("module", module);
  if (!report.reason.empty()) json.Add("reason", report.reason);
  if (report.is_unported()) json.Add("unported", true);
  json.Add("cases", report.cases);
  constexpr const char* kKeys[] = {"matched", "within_tolerance", "both_failed", "not_compared",
                                   "differed"};
  for (size_t i = 0; i < report.counts.size(); ++i) json.Add(kKeys[i], report.counts[i]);
  json.AddArray("findings", findings).AddArray("notes", JsonStrings(report.notes));
  json.AddRaw("coverage", CoverageToJson(report.coverage.value_or(port::Coverage())));
  if (!report.execution.device().empty())
    json.AddRaw("execution", tercet::ToJson(report.execution));
  // Shown's escapes are valid only inside strings. Outside them, JSON may have a tab or a return.
  std::string text = json.Finish();
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\r'; }, ' ');
  return Shown(text);
}

std::string ToJsonLines(std::span<const Suite> suites) {
  std::string lines;
  for (const auto& [name, module, reports, replay] : suites) {
    for (const FunctionReport& report : reports)
      lines += ReportToJson(report, module, replay) + "\n";
  }
  return lines;
}

std::string ToJunit(std::span<const Suite> suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Suite& suite : suites) xml += SuiteToJunit(suite.name, suite.reports, suite.replay);
  return xml + "</testsuites>\n";
}

std::string ToPytest(std::span<const Suite> suites) {
  std::string cases;
  for (const auto& [name, module, reports, replay] : suites) {
    for (const FunctionReport& report : reports) {
      for (const Finding& finding : report.findings) {
        const std::string call = finding.calls.empty() ? report.CallText(finding.result.args, 100)
                                                       : absl::StrJoin(finding.calls, "; ");
        cases += Cat("    pytest.param(", PythonLiteral(JsonString(replay(report, finding.result))),
                     ", id=", PythonLiteral(JsonString(Shown(call, 200))), "),\n");
      }
    }
  }
  return Cat(
      R"py("""Cases on which a port differed from its original. Run them in the folder where `tercet verify` ran."""

import json
import subprocess

import pytest

CASES = [
)py",
      cases, R"py(]


@pytest.mark.parametrize("replay", CASES)
def test_the_port_agrees(replay):
    done = subprocess.run(replay + " --json", shell=True, capture_output=True, text=True)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert report["findings"] == []
    assert report["matched"] + report["within_tolerance"] + report["both_failed"] > 0, report
)py");
}

}  // namespace tercet::cli
