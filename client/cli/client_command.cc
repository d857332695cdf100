#include "client/cli/client_command.h"

#include <chrono>
#include <cmath>
#include <cstdio>

#include "base/file.h"
#include "base/status.h"
#include "client/cli/connect.h"
#include "client/cli/output/print.h"
#include "client/lib/collections/collections.h"

namespace tercet::cli {

void ClientCommand::Declare(Flags& flags) {
  flags_ = flags;
  address_ = GetEnv("TERCET_SERVER");
  flags.Add("--server", address_, "The server's address; also TERCET_SERVER")
      .ShowDefault(kDefaultAddress);
  flags.AddSwitch("--local", local_, "Start a private server for this command")
      .Excludes("--server");
  for (Flag flag :
       {flags.AddSwitch("--tls", credentials_.tls,
                        "Use TLS, as the next three imply; also TERCET_TLS=1"),
        flags.Add("--tls-ca", credentials_.tls_ca,
                  "PEM file of the CA that signed the server's certificate; also TERCET_TLS_CA"),
        flags.Add("--client-cert", credentials_.client_cert,
                  "PEM file of this client's certificate; also TERCET_CLIENT_CERT"),
        flags.Add("--client-key", credentials_.client_key,
                  "PEM file of its private key; also TERCET_CLIENT_KEY"),
        flags.Add("--api-key-file", api_key_file_,
                  "File that holds the API key; or put the key in TERCET_API_KEY")}) {
    flag.InGroup("Access").Excludes("--local");
  }
  flags.Add("--device", settings_.device, "The private server's device")
      .OneOf({"auto", "cpu", "cuda", "cuda-sim"})
      .Needs("--local");
  flags.Add("--precision", settings_.precision, "The private server's precision").Needs("--local");
  flags.AddSwitch("--json", json_, "Print one JSON object a line");
  flags.Add("--timeout", timeout_seconds_, "Seconds that each call to the server may take")
      .Between(0.001, 1e7);
  AddFlags(flags);
}

void ClientCommand::AddModelFlag(Flags& flags) {
  flags.Add("--model", settings_.model,
            "One of the server's models; with --local, the model to load");
}

void ClientCommand::AddStoreFlag(Flags& flags) {
  flags
      .Add("--store", settings_.store,
           "The private server's store: a SQLite file, or a postgresql:// URL")
      .Needs("--local");
}

void ClientCommand::AddParseDeviceFlag(Flags& flags) {
  flags.Add("--parse-device", settings_.parse_device, "Where the private server parses")
      .OneOf({"auto", "cpu", "gpu"})
      .Needs("--local");
}

absl::StatusOr<std::unique_ptr<Client>> ClientCommand::StartPrivateServer() const {
  ASSIGN_OR_RETURN(std::unique_ptr<Client> client,
                   Client::StartLocal(ServerProgram(), settings_.ToFlags()));
  if (EmbedsFor().empty() || !settings_.model.empty() || !GetEnv("TERCET_MODEL").empty())
    return client;
  // Only a server can read the store, so it is started again once the model is known.
  const absl::StatusOr<v1::Collection> found = collections::Describe(*client, EmbedsFor());
  if (!found.ok() || found->model().empty()) return client;
  client.reset();
  const bool is_hub_commit = found->revision().size() == 40;
  ServerSettings settings = settings_;
  settings.model = is_hub_commit ? Cat(found->model(), "@", found->revision()) : found->model();
  return Client::StartLocal(ServerProgram(), settings.ToFlags());
}

absl::StatusOr<ExitCode> ClientCommand::Run() {
  credentials_.api_key = TakeApiKey();
  if (!local_ && address_.empty() && !NeedsRunningServer() && !IsDefaultAddressInUse()) {
    PrintError(Cat("no server is running at ", kDefaultAddress,
                   ", so this command starts a private one, as with --local"));
    local_ = true;
  }
  if (address_.empty()) address_ = kDefaultAddress;
  ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                   local_ ? StartPrivateServer() : Connect(address_, credentials_, api_key_file_));
  if (timeout_seconds_ > 0)
    client->set_timeout(std::chrono::milliseconds(std::llround(timeout_seconds_ * 1000)));
  ASSIGN_OR_RETURN(const ExitCode code, Call(*client));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return FileError("write", "the output");
  return code;
}

}  // namespace tercet::cli
