// The command line's connection to a running server.

#ifndef TERCET_CLIENT_CLI_CONNECT_H_
#define TERCET_CLIENT_CLI_CONNECT_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::cli {

// Gives TERCET_API_KEY, and takes it and the server's TERCET_API_KEYS from the environment, so that
// the programs that `tercet verify` runs get neither. Call it before there are other threads.
std::string TakeApiKey();

// The environment gives the TLS settings that `credentials` lacks. The first key in
// `api_key_file`, if that is not empty, replaces their key.
absl::StatusOr<std::unique_ptr<Client>> Connect(const std::string& address, Credentials credentials,
                                                const std::string& api_key_file);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_CONNECT_H_
