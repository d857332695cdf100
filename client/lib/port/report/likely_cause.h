// Guesses why a port differs, from a list of the usual ways in which ports of Python go wrong.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_LIKELY_CAUSE_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_LIKELY_CAUSE_H_

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/lib/port/report/case_result.h"
#include "client/lib/port/report/triggers.h"

namespace tercet::port {

// The operators and the names that a Python function uses, such as "//", "[]" and "round". "truth"
// stands for a test of a value's truth, as in `if x:`.
using Operations = std::set<std::string, std::less<>>;

// `result` is a difference. Returns a string literal, which is empty if no cause is recognised.
std::string_view LikelyCause(const CaseResult& result, const Operations& operations);

// Whether a cause says that the function is missing from the port, or still a stub.
bool MeansUnported(std::string_view cause);

struct Suspect {
  std::string_view cause;
  // The cause is shown only if the two sides agree once this is taken out. kNone if the outcomes
  // themselves show it, as when the same items come in another order.
  Trigger trigger;
};

// The causes to test, in order.
std::vector<Suspect> Suspects(const CaseResult& result, const Operations& operations);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_LIKELY_CAUSE_H_
