// Reads and writes messages. gRPC's own reading would fail a whole call, with no
// reason, for one item's bad text, and would end a stream as if it were complete.

#ifndef TERCET_SERVER_RPC_WIRE_H_
#define TERCET_SERVER_RPC_WIRE_H_

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// Items that the server refused before the engine saw them, by index. Each is left empty.
using Refusals = std::vector<std::pair<int, absl::Status>>;

// Fills a job's request, whose field 2 holds its items, and uses up `bytes`.
absl::StatusOr<Refusals> ReadRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

// Writes a job's response a result at a time, so that they need not all exist as messages.
class ResponseWriter {
 public:
  // `result` has just been measured, and has `bytes`.
  void Add(const google::protobuf::Message& result, size_t bytes) { AddField(1, result, bytes); }
  size_t size() const { return size_; }

  // Leaves the writer empty. `execution` is null if there is no result.
  grpc::ByteBuffer Finish(const google::protobuf::Message* execution);

 private:
  void AddField(uint8_t number, const google::protobuf::Message& value, size_t bytes);
  void CloseSlice();

  std::vector<grpc::Slice> slices_;
  size_t used_ = 0;  // Of the last slice.
  size_t size_ = 0;
};

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_WIRE_H_
