#include "client/cpp/local_server.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/file.h"
#include "base/status.h"

namespace tercet {

std::vector<char*> ArgumentVector(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

absl::StatusOr<std::unique_ptr<LocalServer>> LocalServer::Start(
    const std::string& program, const std::vector<std::string>& flags) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, sockets) != 0)
    return FileError("connect to", program);
  std::vector<std::string> arguments = {program, Cat("--local-socket=", sockets[1])};
  if (GetEnv("TERCET_LOG_LEVEL").empty()) arguments.emplace_back("--log-level=error");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const std::vector<char*> argv = ArgumentVector(arguments);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // This clears close-on-exec for the socket, in the child only.
  posix_spawn_file_actions_adddup2(&actions, sockets[1], sockets[1]);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  if (error == 0) return std::unique_ptr<LocalServer>(new LocalServer(process, sockets[0]));
  close(sockets[0]);
  errno = error;
  return FileError("start", program);
}

// The server holds nothing that is worth a drain: each write is durable before it is answered.
LocalServer::~LocalServer() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

}  // namespace tercet
