// A file of cases: saved failures, examples or a corpus. Each line is
// {"function": NAME, "args": [...]}.

#ifndef TERCET_CLIENT_LIB_PORT_STORAGE_CASE_FILE_H_
#define TERCET_CLIENT_LIB_PORT_STORAGE_CASE_FILE_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::port {

// Each case is its arguments, as JSON.
using CasesByFunction = std::map<std::string, std::vector<std::string>>;

// `what` names a line in an error, as in "a saved failure".
absl::StatusOr<CasesByFunction> ReadCaseFile(const std::string& path, std::string_view what);

absl::Status WriteCaseFile(const std::string& path, const CasesByFunction& cases);

// A line for each case, with no newlines.
std::vector<std::string> CaseLines(const CasesByFunction& cases);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_STORAGE_CASE_FILE_H_
