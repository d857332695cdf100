// gRPC's side of TLS.

#ifndef TERCET_SERVER_TRANSPORT_CREDENTIALS_H_
#define TERCET_SERVER_TRANSPORT_CREDENTIALS_H_

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/access/access.h"

namespace tercet {

// Each new connection gets the certificates of the moment. `access` outlives the server, and so
// must the result.
std::shared_ptr<grpc::ServerCredentials> NewCredentials(const Access& access);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_CREDENTIALS_H_
