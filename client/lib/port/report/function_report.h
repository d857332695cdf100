// What a run found out about one function.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_FUNCTION_REPORT_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_FUNCTION_REPORT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/lib/port/report/case_result.h"
#include "client/lib/port/report/coverage.h"
#include "tercet/v1/execution.pb.h"

namespace tercet::port {

// A case on which the port differs from the reference.
struct Finding {
  CaseResult result;
  std::string cause;  // It may be empty.
  std::vector<std::string>
      calls;  // The case as lines of Python, if the interpreter gave its types.
};

// By the length of their arguments. Equal ones keep their order.
void SortSmallestFirst(std::vector<Finding>& findings);

struct FunctionReport {
  enum Verdict : uint8_t { kDiffers, kNoDifference, kInconclusive, kSkipped };

  int64_t count(CaseResult::Kind kind) const { return counts[kind]; }

  // Whether it differs only because nobody has written its port yet.
  bool is_unported() const;

  // Such as `clamp(x=1, limit=0)`. Each value is cut after `max_value_bytes`.
  std::string CallText(std::string_view args, size_t max_value_bytes) const;

  std::string name;
  std::vector<std::string> parameters;  // Their names. Empty if they are not known.
  Verdict verdict = kSkipped;
  std::string reason;  // Why it is skipped or inconclusive.
  int64_t cases = 0;
  // The cases of each CaseResult::Kind. Every kind of difference is counted under kValue.
  std::array<int64_t, CaseResult::kValue + 1> counts = {};
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::optional<Coverage> coverage;  // Set if cases were generated.
  bool under_min_coverage = false;
  v1::Execution execution;  // Where the server compared the results.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_FUNCTION_REPORT_H_
