// A tercetd that serves only this process, over a socket pair.

#ifndef TERCET_CLIENT_CPP_LOCAL_SERVER_H_
#define TERCET_CLIENT_CPP_LOCAL_SERVER_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// `words` as exec takes them: pointers into them, and a null.
std::vector<char*> ArgumentVector(std::vector<std::string>& words);

class LocalServer {
 public:
  static absl::StatusOr<std::unique_ptr<LocalServer>> Start(const std::string& program,
                                                            const std::vector<std::string>& flags);
  ~LocalServer();

  // This end of the connection, for the caller to own.
  int socket() const { return socket_; }

 private:
  LocalServer(pid_t process, int socket) : process_(process), socket_(socket) {}

  const pid_t process_;
  const int socket_;
};

}  // namespace tercet

#endif  // TERCET_CLIENT_CPP_LOCAL_SERVER_H_
