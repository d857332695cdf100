// The base of the commands that call a server: a running one, or with --local a private one.

#ifndef TERCET_CLIENT_CLI_CLIENT_COMMAND_H_
#define TERCET_CLIENT_CLI_CLIENT_COMMAND_H_

#include <memory>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/server_program.h"
#include "client/cpp/client.h"

namespace tercet::cli {

class ClientCommand : public Command {
 public:
  using Command::Command;

  // Declares the flags that choose and reach a server, and --json. Then calls AddFlags.
  void Declare(Flags& flags) final;
  // Connects, and calls Call.
  absl::StatusOr<ExitCode> Run() final;

 protected:
  // Flags that only some commands have. Each also sets up a private server.
  void AddModelFlag(Flags& flags);
  void AddStoreFlag(Flags& flags);
  void AddParseDeviceFlag(Flags& flags);

  bool is_local() const { return local_; }
  ServerSettings& server_settings() { return settings_; }
  bool json() const { return json_; }
  // The value of --model.
  const std::string& model() const { return settings_.model; }
  // The model to name in a request. A private server has just one, so then this is empty.
  std::string request_model() const { return local_ ? "" : settings_.model; }
  std::vector<GivenFlag> given_flags() const { return flags_.Given(); }

 private:
  virtual void AddFlags(Flags& flags) = 0;
  virtual absl::StatusOr<ExitCode> Call(Client& client) = 0;
  // The collection that the command embeds text for, if any. Unless a model is named, a private
  // server loads the one that made this collection.
  virtual std::string EmbedsFor() const { return ""; }
  // Whether it makes sense only with a server that outlives it. Any other command starts a private
  // one, if none was named and none is running.
  virtual bool NeedsRunningServer() const { return false; }

  absl::StatusOr<std::unique_ptr<Client>> StartPrivateServer() const;

  Flags flags_{nullptr};
  std::string address_;  // Empty if none was named.
  Credentials credentials_;
  std::string api_key_file_;
  bool local_ = false;
  ServerSettings settings_;
  bool json_ = false;
  double timeout_seconds_ = 0;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_CLIENT_COMMAND_H_
