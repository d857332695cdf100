// The reference's source as one HTML page, marked with the lines that a run reached and missed.

#ifndef TERCET_CLIENT_CLI_OUTPUT_COVERAGE_PAGE_H_
#define TERCET_CLIENT_CLI_OUTPUT_COVERAGE_PAGE_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/lib/port/report/run_report.h"

namespace tercet::cli {

absl::StatusOr<std::string> CoveragePage(const port::RunReport& run);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_COVERAGE_PAGE_H_
