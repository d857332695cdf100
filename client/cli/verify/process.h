// A child process on three pipes. It and whatever it starts end with this object, or with us.

#ifndef TERCET_CLIENT_CLI_VERIFY_PROCESS_H_
#define TERCET_CLIENT_CLI_VERIFY_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::cli {

class Process {
 public:
  static absl::StatusOr<std::unique_ptr<Process>> Start(std::vector<std::string> words);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Our ends, which never block.
  int input() const { return pipes_[0]; }
  int output() const { return pipes_[1]; }
  int errors() const { return pipes_[2]; }

  // Of it and its descendants.
  uint64_t ResidentBytes() const;

  // Closes its input, gives it a moment to end by itself, and then kills it. Returns the status
  // of waitpid, or -1 if it had to be killed.
  int End(bool patiently);

 private:
  Process() = default;

  pid_t id_ = 0;
  int pipes_[3] = {-1, -1, -1};
};

// Such as "it exited with code 1".
std::string DescribeEnd(int status);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_PROCESS_H_
