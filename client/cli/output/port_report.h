// The report on one function of a port: as text, as JSON, as JUnit XML and as pytest cases.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PORT_REPORT_H_
#define TERCET_CLIENT_CLI_OUTPUT_PORT_REPORT_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/lib/port/report/function_report.h"

namespace tercet::cli {

// Gives the command line that runs one case of a function again.
using ReplayLine = std::function<std::string(const port::FunctionReport&, const port::CaseResult&)>;

std::vector<std::string> ReportLines(const port::FunctionReport& report, const ReplayLine& replay);
std::string ReportToJson(const port::FunctionReport& report, const std::string& module,
                         const ReplayLine& replay);

// The reports on one reference.
struct Suite {
  std::string name;
  std::string module;  // It may be empty.
  std::vector<port::FunctionReport> reports;
  ReplayLine replay;
};

std::string ToJsonLines(std::span<const Suite> suites);
std::string ToJunit(std::span<const Suite> suites);

// Each case runs its finding's replay, so a port that crashes does not take pytest with it.
std::string ToPytest(std::span<const Suite> suites);

// For the text or an attribute of XML or HTML.
std::string EscapeMarkup(std::string_view text);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PORT_REPORT_H_
