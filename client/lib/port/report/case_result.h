// One case, its outcome in the reference and in the port, and how the two compare.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_CASE_RESULT_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_CASE_RESULT_H_

#include <cstdint>
#include <string>

#include "client/lib/port/process/protocol.h"

namespace tercet::port {

struct CaseResult {
  enum Kind : uint8_t {
    kMatch,
    kTolerated,    // The results differ, within the tolerance.
    kBothFailed,   // Both raised.
    kNotCompared,  // The reference neither returned nor raised.
    // The rest are differences.
    kValue,
    kMutation,         // The two leave their arguments in different states.
    kPortFailed,       // Only the port raised.
    kReferenceFailed,  // Only the reference raised.
    kErrorClass,       // Both raised, with different classes, and those are compared.
    // The rest are the port's faults, whatever the reference gave.
    kProtocol,
    kPanic,
    kCrash,
    kHang,
    kMemory,
  };

  bool differs() const { return kind >= kValue; }
  // The case met a scaffold's stub, in a member that is driven only since the scaffold has it.
  bool is_unwritten() const {
    return expected.steps != 0 && actual.kind == Outcome::kRaised &&
           actual.text == "panic: not yet implemented";
  }
  bool agrees() const { return kind <= kTolerated; }
  // Differences of one kind and one group are shown as one finding. 0 if it is not known.
  int64_t group() const {
    return actual.steps != 0 && expected.steps != 0 ? actual.steps : expected.steps;
  }

  std::string args;  // A JSON array.
  Outcome expected;  // The reference's.
  Outcome actual;    // The port's.
  int64_t id = 0;    // Set if the case comes from a recording.
  Kind kind = kNotCompared;
  // The first place at which the values differ, such as "$[0].price"; why; and the JSON there.
  std::string path;
  std::string reason;
  std::string expected_at_path;
  std::string actual_at_path;
  bool key_order_differs = false;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_CASE_RESULT_H_
