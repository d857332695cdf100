// Sends requests to one long-lived process, reads its replies, and enforces the limits.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_WORKER_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_WORKER_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/lib/port/process/child_process.h"
#include "client/lib/port/process/protocol.h"
#include "client/lib/port/process/run_limits.h"

namespace tercet::port {

// The reference or the port, as something to start. All the workers of a pool share one.
struct Program {
  std::vector<std::string> command;
  std::string preamble;  // Written to each new process before its first request.
  bool is_reference = false;
  RunLimits limits;
  // How long the first process took to give its first reply. Negative until one has.
  std::atomic<double> start_seconds = -1;
};

struct Request {
  int64_t id;
  std::string_view args;
  std::optional<Outcome>* outcome;  // Where the reply goes.
};

// Used by one thread at a time. That thread must block SIGPIPE.
class Worker {
 public:
  explicit Worker(Program& program) : program_(program) {}

  // Whether the next exchange starts a new process.
  bool fresh() const { return process_ == nullptr; }

  void Restart() { process_.reset(); }

  // Sends `requests`, whose ids rise, without waiting for replies, and sets the outcome of each one
  // that is answered. If the process crashes or passes a limit, returns that fault; which request
  // caused it is not known here. Once `cancelled` is set, a short pause counts as a hang.
  absl::StatusOr<std::optional<Outcome>> Exchange(std::string_view function,
                                                  std::span<const Request> requests,
                                                  const std::atomic<bool>& cancelled);

 private:
  using Clock = std::chrono::steady_clock;

  // These two return false once their pipe is closed.
  bool ReadOutput(std::span<const Request> requests);
  bool ReadErrors();
  void HandleLine(std::string_view line, std::span<const Request> requests);
  std::optional<Outcome> CheckLimits();
  // True of a port that does not flush its replies. It ends the process.
  bool RepliesOnceInputIsClosed();
  absl::StatusOr<std::optional<Outcome>> HandleCrash();
  Outcome Kill(Outcome::Kind kind, std::string text);

  Program& program_;
  std::unique_ptr<ChildProcess> process_;
  bool has_answered_ = false;  // Whether this process has.
  size_t unanswered_ = 0;
  std::string partial_line_;
  std::string printed_;  // Output since the last reply that is not itself a reply.
  std::string errors_;   // The end of the process's standard error.
  Clock::time_point last_progress_;
  Clock::time_point next_memory_check_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_WORKER_H_
