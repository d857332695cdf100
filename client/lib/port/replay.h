// Checks a port against a recording of the reference. It runs no Python, and shrinks nothing.

#ifndef TERCET_CLIENT_LIB_PORT_REPLAY_H_
#define TERCET_CLIENT_LIB_PORT_REPLAY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/process/run_limits.h"
#include "client/lib/port/report/run_report.h"
#include "client/lib/port/storage/recording.h"

namespace tercet::port {

struct ChosenCases {
  std::string recording;               // Its path.
  std::vector<std::string> functions;  // By default, all.
  std::optional<int64_t> id;           // If it is set, only the case with this id is run.
};

// It is an error if no case is chosen.
absl::StatusOr<std::vector<RecordedFunction>> ReadChosenCases(const ChosenCases& options);

// `functions` must not be empty.
absl::StatusOr<RunReport> Replay(std::vector<RecordedFunction> functions, PortOptions options,
                                 const RunLimits& limits, Client& client, Observer& observer);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPLAY_H_
