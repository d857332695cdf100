#include "client/cli/verify/process.h"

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

namespace tercet::cli {
namespace {

// Each child leads a process group, which a signal to ours does not reach.
std::array<std::atomic<pid_t>, 1024> groups;

void Replace(pid_t old, pid_t next) {
  for (std::atomic<pid_t>& slot : groups) {
    if (pid_t expected = old; slot.compare_exchange_strong(expected, next)) return;
  }
}

void EndAll(int signal) {
  for (const std::atomic<pid_t>& group : groups) {
    if (const pid_t id = group; id != 0) kill(-id, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void WatchSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(signal, EndAll) == SIG_IGN) std::signal(signal, SIG_IGN);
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

absl::StatusOr<std::unique_ptr<Process>> Process::Start(std::vector<std::string> words) {
  static std::once_flag once;
  std::call_once(once, WatchSignals);
  std::unique_ptr<Process> process(new Process);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<int> theirs;
  int error = 0;
  for (int stream = 0; stream < 3 && error == 0; ++stream) {
    int ends[2];
    error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (error != 0) break;
    process->pipes_[stream] = ends[stream == 0 ? 1 : 0];
    fcntl(process->pipes_[stream], F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_adddup2(&actions, theirs.emplace_back(ends[stream == 0 ? 0 : 1]),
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
    error = posix_spawnp(&id, words[0].c_str(), &actions, &attributes, ArgumentVector(words).data(),
                         environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : theirs) close(end);
  errno = error;
  if (error != 0) return FileError("start", words[0]);
  Replace(0, process->id_ = id);
  return process;
}

Process::~Process() {
  End(true);
  close(output());
  close(errors());
}

uint64_t Process::ResidentBytes() const { return ResidentPages(Cat(id_)) * getpagesize(); }

int Process::End(bool patiently) {
  close(std::exchange(pipes_[0], -1));
  if (id_ == 0) return -1;
  // It is not yet reaped, so that its id still stands for its group.
  siginfo_t ended = {};
  for (int waits = patiently ? 2000 : 0;
       waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0 &&
       waits > 0;
       --waits)
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  kill(-id_, SIGKILL);
  Replace(id_, 0);
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return ended.si_pid == 0 ? -1 : status;
}

std::string DescribeEnd(int status) {
  if (status == -1) return "it closed its output";
  // A shell reports a signal as 128 more.
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  if (signal > 0 && signal < SIGRTMIN) return Cat("it was ended by SIG", sigabbrev_np(signal));
  return Cat("it exited with code ", WEXITSTATUS(status));
}

}  // namespace tercet::cli
