#include "client/lib/files/git.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "client/cpp/local_server.h"

namespace tercet::files {
namespace {

// The standard output of a command that succeeds.
std::optional<std::string> OutputOf(std::vector<std::string> command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  for (const int unused : {STDIN_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, unused, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr,
                                 ArgumentVector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  char buffer[1 << 14];
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], buffer, sizeof(buffer)))) > 0;)
    output.append(buffer, count);
  close(ends[0]);
  int status = -1;
  if (error == 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0 ? std::optional(output) : std::nullopt;
}

}  // namespace

std::optional<std::set<std::string>> PathsIgnoredByGit(const std::string& folder) {
  // The unset variables would point git at another repository. The two empty settings keep a
  // repository's own configuration from making git fetch, or run a program.
  const std::optional<std::string> output =
      OutputOf({"env", "-uGIT_DIR", "-uGIT_WORK_TREE", "-uGIT_INDEX_FILE", "-uGIT_COMMON_DIR",
                "GIT_ALLOW_PROTOCOL=", "git", "-C", folder, "-c", "core.fsmonitor=", "ls-files",
                "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  if (!output) return std::nullopt;
  std::set<std::string> paths;
  for (const absl::string_view name : absl::StrSplit(*output, '\0', absl::SkipEmpty())) {
    if (name == "./") return std::nullopt;
    paths.insert(Cat(folder, absl::StripSuffix(name, "/")));
  }
  return paths;
}

}  // namespace tercet::files
