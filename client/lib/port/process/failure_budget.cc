#include "client/lib/port/process/failure_budget.h"

#include "base/status.h"

namespace tercet::port {
namespace {

// A crash costs only a new process, so many are allowed, unless every case so far has failed.
constexpr int kMaxCrashes = 250;
constexpr int kMaxCrashesWithNoSurvivor = 20;

}  // namespace

bool FailureBudget::Charge(std::string_view args, const Outcome& outcome) {
  if (!outcome.fatal()) {
    survived_a_case_ = true;
  } else if (charged_.emplace(args).second) {
    ++(outcome.over_limit() ? over_limit_ : crashes_);
  }
  return exhausted();
}

bool FailureBudget::exhausted() const {
  return over_limit_ >= max_over_limit_ ||
         crashes_ >= (survived_a_case_ ? kMaxCrashes : kMaxCrashesWithNoSurvivor);
}

std::string FailureBudget::StopReason() const {
  if (!exhausted()) return "";
  return Cat("it stopped early, since the ", program_,
             over_limit_ >= max_over_limit_ ? Cat(" took too much time or memory on ", over_limit_)
                                            : Cat(" crashed on ", crashes_),
             " inputs");
}

}  // namespace tercet::port
