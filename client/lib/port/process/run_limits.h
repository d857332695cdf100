// What the reference's processes, and the port's, may each use.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_RUN_LIMITS_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_RUN_LIMITS_H_

#include <cstdint>

namespace tercet::port {

struct RunLimits {
  int jobs = 0;                // How many processes. 0 means one for each core, up to 8.
  double case_seconds = 2;     // A call that takes longer has hung.
  uint64_t memory_mib = 2048;  // For one process with its descendants.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_RUN_LIMITS_H_
