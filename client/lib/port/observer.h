// How a run tells its caller what is happening. The library itself prints nothing.

#ifndef TERCET_CLIENT_LIB_PORT_OBSERVER_H_
#define TERCET_CLIENT_LIB_PORT_OBSERVER_H_

#include <cstdint>
#include <functional>
#include <string_view>

#include "client/lib/port/report/function_report.h"

namespace tercet::port {

// Its methods are called on the thread that started the run.
class Observer {
 public:
  virtual ~Observer() = default;

  // `done` of the function's `total` cases have run. The first call for a function has 0.
  virtual void OnProgress(std::string_view function, int64_t done, int64_t total) = 0;

  // Called once for each function, in order, as soon as its report is final.
  virtual void OnReport(const FunctionReport& report) = 0;
};

// Told of something that the user should know, and that does not stop the run.
using Warn = std::function<void(std::string_view message)>;

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_OBSERVER_H_
