// Stops testing a function after too many hangs or crashes.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_FAILURE_BUDGET_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_FAILURE_BUDGET_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "client/lib/port/process/protocol.h"

namespace tercet::port {

class FailureBudget {
 public:
  static FailureBudget ForPort() { return {"port", 3}; }
  // The reference may pass its limits more often, since each time makes later inputs smaller.
  static FailureBudget ForReference() { return {"reference", 16}; }

  // Counts a case's outcome, and returns exhausted(). The same case counts only once.
  bool Charge(std::string_view args, const Outcome& outcome);

  bool exhausted() const;

  // Such as "it stopped early, since the port crashed on 20 inputs". Empty until exhausted().
  std::string StopReason() const;

 private:
  FailureBudget(std::string_view program, int max_over_limit)
      : program_(program), max_over_limit_(max_over_limit) {}

  std::string_view program_;
  int max_over_limit_;
  int over_limit_ = 0;  // Cases that took too much time or memory.
  int crashes_ = 0;
  bool survived_a_case_ = false;
  absl::flat_hash_set<std::string> charged_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_FAILURE_BUDGET_H_
