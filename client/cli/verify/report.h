// A function's report, for people and for programs.

#ifndef TERCET_CLIENT_CLI_VERIFY_REPORT_H_
#define TERCET_CLIENT_CLI_VERIFY_REPORT_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/verify/trial.h"

namespace tercet::cli {

// Such as `clamp(x=1, limit=0)`.
std::string CallText(const FunctionReport& report, std::string_view args, size_t most);

const char* VerdictName(FunctionReport::Verdict verdict);
std::vector<std::string> ToLines(const FunctionReport& report);
std::string ToJson(const FunctionReport& report);
std::string ToJunit(std::string_view suite, std::span<const FunctionReport> reports);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_REPORT_H_
