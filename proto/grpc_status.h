// Converts between absl::Status and gRPC's status, which carries the reason as an ErrorInfo.

#ifndef TERCET_PROTO_GRPC_STATUS_H_
#define TERCET_PROTO_GRPC_STATUS_H_

#include <grpcpp/support/status.h>

#include "absl/status/status.h"

namespace tercet {

// A long message is cut.
grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// False for an error that gRPC itself made, as when a connection fails.
inline bool IsFromServer(const grpc::Status& status) { return !status.error_details().empty(); }

}  // namespace tercet

#endif  // TERCET_PROTO_GRPC_STATUS_H_
