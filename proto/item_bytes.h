// Writes and reads a job's messages an item at a time. A thousand items that exist at once as
// objects cost more in the allocator than their comparison does.

#ifndef TERCET_PROTO_ITEM_BYTES_H_
#define TERCET_PROTO_ITEM_BYTES_H_

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tercet {

// The numbers of the fields in every job's request and response.
inline constexpr uint8_t kOptionsField = 1;
inline constexpr uint8_t kItemsField = 2;
inline constexpr uint8_t kResultsField = 1;
inline constexpr uint8_t kExecutionField = 2;

class MessageWriter {
 public:
  // `bytes` is what value.ByteSizeLong() has just returned.
  void Add(uint8_t field, const google::protobuf::Message& value, size_t bytes);
  size_t size() const { return size_; }

  // Adds `last` too, unless it is null. It leaves the writer empty.
  grpc::ByteBuffer Finish(uint8_t field, const google::protobuf::Message* last);

 private:
  void CloseSlice();

  std::vector<grpc::Slice> slices_;
  size_t used_ = 0;  // Of the last slice.
  size_t size_ = 0;
};

// Reads each result of a response into `result`, and calls `take`. False if it is malformed.
bool ForEachResult(grpc::ByteBuffer& response, google::protobuf::Message& result,
                   absl::FunctionRef<void()> take);

}  // namespace tercet

#endif  // TERCET_PROTO_ITEM_BYTES_H_
