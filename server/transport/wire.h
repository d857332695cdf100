// Reads and writes messages. gRPC's own reading would fail a whole call, with no
// reason, for one item's bad text, and would end a stream as if it were complete.

#ifndef TERCET_SERVER_TRANSPORT_WIRE_H_
#define TERCET_SERVER_TRANSPORT_WIRE_H_

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/runtime/execution.h"
#include "proto/wire_format.h"
#include "tercet/v1/execution.pb.h"

namespace tercet {

// Items that the server refused before the engine saw them, by index. Each is left empty.
using Refusals = std::vector<std::pair<int, absl::Status>>;

// Fills a job's request, whose field 2 holds its items, and uses up `bytes`.
absl::StatusOr<Refusals> ReadRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

void ToProto(const Execution& execution, v1::Execution& out);
void WriteItemError(const absl::Status& status, v1::ItemError& out);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_WIRE_H_
