// One case on both sides, and what is reported of a function.

#ifndef TERCET_CLIENT_CLI_VERIFY_TRIAL_H_
#define TERCET_CLIENT_CLI_VERIFY_TRIAL_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/verify/protocol.h"
#include "tercet/v1/execution.pb.h"

namespace tercet::cli {

struct Trial {
  enum Result : uint8_t {
    kMatch,
    kTolerated,
    kBothFailed,
    kNotCompared,  // The reference gave nothing to compare with.
    // The rest are disagreements.
    kValue,
    kMutation,
    kPortFailed,
    kReferenceFailed,
    kProtocol,
    kCrash,
    kHang,
    kMemory,
  };

  bool differs() const { return result >= kValue; }

  std::string args;
  Outcome expected;
  Outcome actual;
  int64_t id = 0;  // In a recording.
  Result result = kNotCompared;
  // Of the first difference of values:
  std::string path;
  std::string reason;
  std::string expected_there;
  std::string actual_there;
};

struct Finding {
  Trial trial;
  std::string cause;  // Empty if none is recognised.
  std::string replay;
};

struct FunctionReport {
  enum Verdict : uint8_t { kDiffers, kNoDifference, kInconclusive, kSkipped };

  int64_t count(Trial::Result result) const { return counts[result]; }

  std::string name;
  std::vector<std::string> parameters;  // Empty if they are not known.
  Verdict verdict = kSkipped;
  std::string reason;  // Why it is skipped or inconclusive.
  int64_t cases = 0;
  std::array<int64_t, Trial::kValue + 1> counts = {};  // The last is of all disagreements.
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  v1::Execution execution;  // Of the comparisons.
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_TRIAL_H_
