#include "client/lib/port/process/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "client/cpp/local_server.h"

namespace tercet::port {
namespace {

// The process groups of the live children, with 0 in the free slots. Each child leads its own
// group, which a signal to ours does not reach, so a handler has to kill them. It takes no lock.
std::array<std::atomic<pid_t>, 1024> child_groups;

void ReplaceGroup(pid_t old, pid_t next) {
  for (std::atomic<pid_t>& slot : child_groups) {
    if (pid_t expected = old; slot.compare_exchange_strong(expected, next)) return;
  }
}

void KillChildrenAndExit(int signal) {
  for (const std::atomic<pid_t>& group : child_groups) {
    if (const pid_t id = group; id != 0) kill(-id, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void InstallSignalHandlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(signal, KillChildrenAndExit) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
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
  static std::once_flag once;
  std::call_once(once, InstallSignalHandlers);
  std::unique_ptr<ChildProcess> process(new ChildProcess);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<int> child_ends;
  int error = 0;
  for (int stream = 0; stream < 3 && error == 0; ++stream) {
    int ends[2];
    error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (error != 0) break;
    process->pipes_[stream] = ends[stream == 0 ? 1 : 0];
    fcntl(process->pipes_[stream], F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_adddup2(&actions, child_ends.emplace_back(ends[stream == 0 ? 0 : 1]),
                                     stream);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t id = 0;
  if (error == 0)
    error = posix_spawnp(&id, command[0].c_str(), &actions, &attributes,
                         ArgumentVector(command).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : child_ends) close(end);
  errno = error;
  if (error != 0) return FileError("start", command[0]);
  ReplaceGroup(0, process->id_ = id);
  return process;
}

ChildProcess::~ChildProcess() {
  End(true);
  close(output());
  close(errors());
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
  kill(-id_, SIGKILL);
  ReplaceGroup(id_, 0);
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
