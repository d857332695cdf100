// Runs cases on several processes of one program, and finds the case behind each crash or hang.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_PROCESS_POOL_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_PROCESS_POOL_H_

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client/lib/port/process/worker.h"

namespace tercet::port {

// Called with each case and its outcome, in the order of the cases. Returns true to stop after it.
using StopCondition = std::function<bool(std::string_view args, const Outcome&)>;

inline bool NeverStop(std::string_view /*args*/, const Outcome& /*outcome*/) { return false; }

// Ends the text of a fault that its case does not cause in a new process.
inline constexpr std::string_view kAfterOtherCases = " (only after other cases)";

// Used by one thread at a time. A case is a function's arguments, as a JSON array.
class ProcessPool {
 public:
  // Processes start when they are first needed. Each is sent `preamble` before any request.
  ProcessPool(std::vector<std::string> command, std::string preamble, bool is_reference,
              RunLimits limits);

  // Returns the outcomes of `cases`, up to and including the one at which `stop` returns true. They
  // do not depend on the number of processes. `one_at_a_time` sends a process no case until it has
  // answered the last, which is faster when most cases are expected to crash it.
  absl::StatusOr<std::vector<Outcome>> Run(std::string_view function,
                                           std::span<const std::string_view> cases,
                                           const StopCondition& stop, bool one_at_a_time = false);

  // Calls a function that does not exist, to see whether the program runs at all. It is an error if
  // the program cannot be started or stays silent.
  absl::StatusOr<Outcome> Probe();

  // Makes the next cases run in new processes.
  void Restart() {
    for (Worker& worker : workers_) worker.Restart();
  }

  void set_case_seconds(double seconds) { program_.limits.case_seconds = seconds; }

  // Whether any call has had a well-formed reply.
  bool has_answered() const { return has_answered_; }
  // The first output that no case is known to cause, such as a banner.
  const std::string& unattributed_output() const { return unattributed_output_; }

 private:
  class Batch;

  absl::StatusOr<Outcome> Probe(Worker& worker);

  Program program_;
  std::vector<Worker> workers_;
  int64_t next_id_ = 1;
  // During Run, the mutex guards the members below it.
  std::mutex mutex_;
  bool has_answered_ = false;
  std::string unattributed_output_;
  bool had_unexplained_hang_ = false;
  // The cases known to crash or hang, by function and arguments. They are not run again.
  absl::flat_hash_map<std::string, Outcome> known_faults_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_PROCESS_POOL_H_
