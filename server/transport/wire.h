// Reads and writes messages. gRPC's own reading would fail a whole call, with no
// reason, for one item's bad text, and would end a stream as if it were complete.

#ifndef TERCET_SERVER_TRANSPORT_WIRE_H_
#define TERCET_SERVER_TRANSPORT_WIRE_H_

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// Items that the server refused before the engine saw them, by index. Each is left empty.
using Refusals = std::vector<std::pair<int, absl::Status>>;

grpc::Status ToGrpc(const absl::Status& status);

// Uses up `bytes`.
absl::Status ReadMessage(grpc::ByteBuffer& bytes, google::protobuf::Message& message);
absl::Status WriteMessage(const google::protobuf::Message& message, grpc::ByteBuffer& bytes);

// Fills a job's request, whose field 2 holds its items, and uses up `bytes`.
absl::StatusOr<Refusals> ReadRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_WIRE_H_
