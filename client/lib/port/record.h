// Runs a Python reference on generated inputs, so that a port can be checked later with no Python.

#ifndef TERCET_CLIENT_LIB_PORT_RECORD_H_
#define TERCET_CLIENT_LIB_PORT_RECORD_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/process/run_limits.h"
#include "client/lib/port/reference/reference_options.h"

namespace tercet::port {

struct Recording {
  std::string text;  // JSON Lines, one for each case. It ends with a newline.
  int64_t cases = 0;
};

// Cases on which the reference neither returns nor raises are left out, with a warning. It is an
// error if none is left. `observer` gets only progress.
absl::StatusOr<Recording> Record(const ReferenceOptions& options, const RunLimits& limits,
                                 Client& client, Observer& observer, const Warn& warn);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_RECORD_H_
