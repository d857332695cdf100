// The file that `tercet record` writes and `tercet replay` reads. Each line is one case:
//
//   {"id": 1, "function": "f", "args": [2], "result": 4}
//
// A case that raised has "error" in place of "result", and one that changed its arguments has
// "args_after". A function's first line also has "module", "parameters" and "uses".

#ifndef TERCET_CLIENT_LIB_PORT_STORAGE_RECORDING_H_
#define TERCET_CLIENT_LIB_PORT_STORAGE_RECORDING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/lib/port/report/case_result.h"
#include "client/lib/port/report/likely_cause.h"
#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

// A line, with no newline. The reference must have returned or raised on the case.
std::string RecordingLine(const std::string& module, const v1::ReferenceFunction& function,
                          const CaseResult& result, bool first_of_function);

struct RecordedFunction {
  std::string name;
  std::string module;  // It may be empty.
  std::vector<std::string> parameters;
  Operations operations;
  std::vector<CaseResult> cases;  // Each has its id, its arguments and the reference's outcome.
};

// The functions, in the order of their first lines. A case with no id takes its line's number.
absl::StatusOr<std::vector<RecordedFunction>> ReadRecording(const std::string& path);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_STORAGE_RECORDING_H_
