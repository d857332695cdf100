// Turns Credentials into what gRPC takes, and gRPC's refusals into their likely causes.

#ifndef TERCET_CLIENT_CPP_CREDENTIALS_H_
#define TERCET_CLIENT_CPP_CREDENTIALS_H_

#include <grpcpp/security/credentials.h>

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet {

bool UsesTls(const Credentials& credentials);

// Checks the files, since gRPC would only fail each call with "empty address list".
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentials(
    const Credentials& credentials);

// The value of the Authorization header, or "" if there is no key.
absl::StatusOr<std::string> Authorization(const Credentials& credentials);

// Guesses from gRPC's message why a TLS connection failed. Empty if TLS is not the cause.
std::string_view WhyNotConnected(std::string_view message, const Credentials& credentials);

}  // namespace tercet

#endif  // TERCET_CLIENT_CPP_CREDENTIALS_H_
