// A child process with pipes on its standard input, output and error.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_CHILD_PROCESS_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_CHILD_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::port {

// The child and its descendants are killed when this object is destroyed, or when our own process
// ends in any way.
class ChildProcess {
 public:
  // `command` is the program, which is looked for on PATH, and its arguments.
  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(std::vector<std::string> command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Our ends of the pipes. They are non-blocking.
  int input() const { return pipes_[0]; }
  int output() const { return pipes_[1]; }
  int errors() const { return pipes_[2]; }

  // The memory of the child and its descendants.
  uint64_t ResidentBytes() const;

  // Closes the child's input and kills it. With `wait_for_exit` it first gets half a second to exit
  // by itself. Returns its status from waitpid, or -1 if it was still running.
  int End(bool wait_for_exit);

 private:
  ChildProcess() = default;

  static constexpr int kLifeline = 3;  // The pipe to the watchdog.

  pid_t id_ = 0;
  pid_t watchdog_ = 0;  // It leads the process group.
  int pipes_[4] = {-1, -1, -1, -1};
};

// Words the result of ChildProcess::End, such as "it exited with code 1".
std::string DescribeEnd(int status);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_CHILD_PROCESS_H_
