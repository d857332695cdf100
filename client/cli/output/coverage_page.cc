#include "client/cli/output/coverage_page.h"

#include <filesystem>
#include <map>

#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output/port_report.h"
#include "client/lib/files/source_file.h"

namespace tercet::cli {
namespace {

constexpr const char* kCoverageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Coverage of the reference</title>
<style>
body { font: 15px system-ui, sans-serif; margin: 2em }
td, th { padding: 0.1em 1em 0.1em 0; text-align: left }
ol { font: 13px monospace; white-space: pre-wrap; padding-left: 4em }
.run { background: #dff5df }
.missed { background: #fbd5d5; font-weight: bold }
</style>
<h1>Coverage of the reference</h1>
<p>Statements that some case <span class="run">ran</span>, and those that every case
<span class="missed">missed</span>. Functions that no case entered are not marked.
<table><tr><th>Function<th>Branches reached
)";

}  // namespace

absl::StatusOr<std::string> CoveragePage(const port::RunReport& run) {
  std::string page = kCoverageHead;
  std::map<std::string, std::map<int, bool>> ran;  // By file and line.
  for (const port::FunctionReport& report : run.functions) {
    if (!report.coverage) continue;
    const port::Coverage& coverage = *report.coverage;
    page += Cat("<tr><td>", EscapeMarkup(report.name), "<td>", coverage.reached, " of ",
                coverage.branches, "\n");
    for (const auto* lines : {&coverage.run, &coverage.missed}) {
      for (const auto& [path, numbers] : *lines) {
        for (const int number : numbers) ran[path][number] |= lines == &coverage.run;
      }
    }
  }
  page += "</table>\n";
  for (const auto& [path, lines] : ran) {
    ASSIGN_OR_RETURN(const std::string source,
                     files::ReadSource(std::filesystem::path(run.root).parent_path() / path));
    page += Cat("<h2>", EscapeMarkup(RepairUtf8(path)), "</h2>\n<ol>");
    int number = 0;
    for (const absl::string_view line : absl::StrSplit(source, '\n')) {
      const auto mark = lines.find(++number);
      page += mark == lines.end() ? "<li>"
                                  : Cat("<li class=\"", mark->second ? "run" : "missed", "\">");
      page += EscapeMarkup(RepairUtf8(ToStd(line.substr(0, line.find('\r'))))) + " </li>";
    }
    page += "</ol>\n";
  }
  return page;
}

}  // namespace tercet::cli
