// One long-lived process of a side, and the pipelined exchange of lines with it.

#ifndef TERCET_CLIENT_CLI_VERIFY_WORKER_H_
#define TERCET_CLIENT_CLI_VERIFY_WORKER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/verify/process.h"
#include "client/cli/verify/protocol.h"

namespace tercet::cli {

struct RunLimits {
  int jobs = 0;  // 0 for one on each core, up to 8.
  double case_seconds = 2;
  uint64_t memory_mib = 2048;
};

// What a side's workers share.
struct Program {
  std::vector<std::string> words;
  std::string greeting;  // Each new process reads it first.
  bool is_reference = false;
  RunLimits limits;
  std::atomic<double> start_seconds = -1;  // How long a first reply has taken, once there is one.
};

struct Request {
  int64_t id;
  std::string_view args;
  std::optional<Outcome>* outcome;
};

// For one thread at a time, which must block SIGPIPE.
class Worker {
 public:
  explicit Worker(Program& program) : program_(program) {}

  // Whether its next exchange is with a new process.
  bool fresh() const { return process_ == nullptr; }

  void Restart() { process_.reset(); }

  // Sets the outcome of each request that is answered. `requests` are in the order of their ids.
  // Returns what ended the process, if anything did. It gives up at a pause once `cancelled` is
  // set.
  absl::StatusOr<std::optional<Outcome>> Exchange(std::string_view function,
                                                  std::span<const Request> requests,
                                                  const std::atomic<bool>& cancelled);

 private:
  using Clock = std::chrono::steady_clock;

  // These return false at the end of the process's output.
  bool ReadOutput(std::span<const Request> requests);
  bool ReadErrors();
  void TakeLine(std::string_view line, std::span<const Request> requests);
  std::optional<Outcome> CheckLimits();
  bool AnswersAtTheEnd();
  absl::StatusOr<std::optional<Outcome>> Crashed();
  Outcome Stop(Outcome::Kind kind, std::string text);

  Program& program_;
  std::unique_ptr<Process> process_;
  bool has_answered_ = false;
  size_t unanswered_ = 0;
  std::string line_;    // The part of one that has come.
  std::string stray_;   // Since the last reply.
  std::string errors_;  // The end of its standard error.
  Clock::time_point progress_;
  Clock::time_point next_weighing_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_WORKER_H_
