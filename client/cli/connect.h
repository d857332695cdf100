// The command line's connection to a running server.

#ifndef TERCET_CLIENT_CLI_CONNECT_H_
#define TERCET_CLIENT_CLI_CONNECT_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::cli {

// Returns TERCET_API_KEY. It removes that and TERCET_API_KEYS from the environment, so that the
// programs that `tercet verify` runs see no key. Call it before there are other threads.
std::string TakeApiKey();

inline constexpr char kDefaultAddress[] = "127.0.0.1:50051";
bool IsDefaultAddressInUse();

// TLS settings that `credentials` lacks come from the environment. If `api_key_file` is not empty,
// its first key replaces the one in `credentials`.
absl::StatusOr<std::unique_ptr<Client>> Connect(const std::string& address, Credentials credentials,
                                                const std::string& api_key_file);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_CONNECT_H_
