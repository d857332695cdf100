#include "client/lib/port/process/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "client/cpp/local_server.h"

namespace tercet::port {
namespace {

// Starts `command` in the process group `group`, or in a new one if that is 0. `streams` become its
// standard input, output and error. Returns 0 or an errno.
int Spawn(std::vector<std::string> command, std::span<const int> streams, pid_t group, pid_t& id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&id, command[0].c_str(), &actions, &attributes,
                                 ArgumentVector(command).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

uint64_t ResidentPages(const std::string& id) {
  uint64_t size = 0;
  uint64_t resident = 0;
  std::ifstream(Cat("/proc/", id, "/statm")) >> size >> resident;
  std::error_code error;
  for (std::filesystem::directory_iterator task(Cat("/proc/", id, "/task"), error), end;
       !error && task != end; task.increment(error)) {
    std::ifstream children(task->path() / "children");
    for (std::string child; children >> child;) resident += ResidentPages(child);
  }
  return resident;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(
    std::vector<std::string> command) {
  std::unique_ptr<ChildProcess> process(new ChildProcess);
  std::vector<int> child_ends;
  int error = 0;
  for (int pipe = 0; pipe < 4 && error == 0; ++pipe) {
    int ends[2];
    error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (error != 0) break;
    const int ours = pipe == 0 || pipe == kLifeline ? 1 : 0;
    process->pipes_[pipe] = ends[ours];
    fcntl(ends[ours], F_SETFL, O_NONBLOCK);
    child_ends.push_back(ends[1 - ours]);
  }
  if (error == 0) {
    // The watchdog reads until our end closes, which even SIGKILL does, and then kills its group.
    const int lifeline = child_ends[kLifeline];
    error = Spawn({"/bin/sh", "-c", "read -r line; kill -9 0"},
                  std::array{lifeline, lifeline, lifeline}, 0, process->watchdog_);
  }
  if (error == 0) error = Spawn(command, child_ends, process->watchdog_, process->id_);
  for (const int end : child_ends) close(end);
  errno = error;
  if (error != 0) return FileError("start", command[0]);
  return process;
}

ChildProcess::~ChildProcess() {
  End(true);
  close(output());
  close(errors());
  close(pipes_[kLifeline]);
  if (watchdog_ != 0) waitpid(watchdog_, nullptr, 0);
}

uint64_t ChildProcess::ResidentBytes() const { return ResidentPages(Cat(id_)) * getpagesize(); }

int ChildProcess::End(bool wait_for_exit) {
  close(std::exchange(pipes_[0], -1));
  if (id_ == 0) return -1;
  // WNOWAIT leaves the child a zombie, so that its id cannot be reused before its group is killed.
  siginfo_t ended = {};
  for (int waits = wait_for_exit ? 2000 : 0;
       waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0 &&
       waits > 0;
       --waits)
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  kill(-watchdog_, SIGKILL);
  // Its own group too, in case it has made one, as `timeout` does.
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return ended.si_pid == 0 ? -1 : status;
}

std::string DescribeEnd(int status) {
  if (status == -1) return "it closed its output";
  // A shell whose command was ended by a signal exits with 128 plus the signal's number.
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  if (signal > 0 && signal < SIGRTMIN) return Cat("it was ended by SIG", sigabbrev_np(signal));
  return Cat("it exited with code ", WEXITSTATUS(status));
}

}  // namespace tercet::port
