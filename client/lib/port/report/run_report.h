// What a run found out about all its functions.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_RUN_REPORT_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_RUN_REPORT_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "client/lib/port/report/function_report.h"
#include "tercet/v1/execution.pb.h"

namespace tercet::port {

struct RunReport {
  int64_t count(FunctionReport::Verdict verdict) const {
    return std::ranges::count(functions, verdict, &FunctionReport::verdict);
  }

  std::vector<FunctionReport> functions;
  std::string root;        // The folder of the reference's package, or its file. Empty in a replay.
  std::string port_error;  // Set if the port answered no case: how it failed.
  std::string unattributed_output;  // What the port printed outside any case, such as a banner.
  v1::Execution execution;          // Where the server compared the results. Empty if it never did.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_RUN_REPORT_H_
