// The figures of `tercet bench`.

#ifndef TERCET_CLIENT_CLI_OUTPUT_BENCH_REPORT_H_
#define TERCET_CLIENT_CLI_OUTPUT_BENCH_REPORT_H_

#include <string>

#include "client/lib/bench/load.h"

namespace tercet::cli {

// `load` must have at least one answered call.
void PrintBenchReport(const std::string& job, const bench::Load& load, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_BENCH_REPORT_H_
