// Gathers the reports of a run's functions, and passes each to the observer once it is final.

#ifndef TERCET_CLIENT_LIB_PORT_CHECKING_REPORT_COLLECTOR_H_
#define TERCET_CLIENT_LIB_PORT_CHECKING_REPORT_COLLECTOR_H_

#include <cstddef>

#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/report/run_report.h"

namespace tercet::port {

// Reports are held back until the port has answered some case. A port that never does is broken as
// a whole, so its crashes are not findings, and its functions are inconclusive.
class ReportCollector {
 public:
  ReportCollector(const PortRunner& port, Observer& observer) : port_(port), observer_(observer) {}

  void Add(FunctionReport report);
  RunReport Finish() &&;

 private:
  void DiscardFindings(FunctionReport& report);
  void NotifyObserver();

  const PortRunner& port_;
  Observer& observer_;
  RunReport run_;
  size_t notified_ = 0;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_CHECKING_REPORT_COLLECTOR_H_
