#include "server/transport/unpack.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/gzip_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <vector>

#include "base/error_reason.h"
#include "base/status.h"
#include "proto/item_bytes.h"
#include "proto/wire_format.h"

namespace tercet {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

// The largest message that a job accepts has about a million fields.
constexpr size_t kMaxFields = 8'000'000;
// What a message or a string costs beyond its content, with the allocator's share.
constexpr size_t kObjectBytes = 80;

// gRPC does not say whether a message is compressed, but its first byte does. gzip's is no valid
// tag, and zlib's would be a number in field 15, which no request may have.
bool IsCompressed(grpc::ByteBuffer& bytes) {
  grpc::ProtoBufferReader reader(&bytes);
  CodedInputStream input(&reader);
  uint8_t first = 0;
  return input.ReadRaw(&first, 1) && (first == 0x1f || first == 0x78);
}

absl::StatusOr<grpc::ByteBuffer> Inflate(grpc::ByteBuffer& bytes, size_t limit) {
  grpc::ProtoBufferReader reader(&bytes);
  google::protobuf::io::GzipInputStream input(&reader);  // It knows "deflate" too.
  std::vector<grpc::Slice> slices;
  size_t total = 0;
  const void* data = nullptr;
  for (int size = 0; input.Next(&data, &size); slices.emplace_back(data, size)) {
    total += size;
    if (total > limit) {
      return WithReason(
          ErrorReason::kMessageTooLarge,
          absl::ResourceExhaustedError(
              Cat("decompressed, the message is larger than --max-message-bytes, which is ", limit,
                  "; stream it in smaller messages")));
    }
  }
  if (input.ZlibErrorCode() != Z_STREAM_END) return Invalid("the message cannot be decompressed");
  return grpc::ByteBuffer(slices.data(), slices.size());
}

class Walker {
 public:
  explicit Walker(grpc::ByteBuffer& bytes) : reader_(&bytes), input_(&reader_) {}

  // False if it stopped early.
  bool Walk(const Descriptor& type, bool top) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (++fields > kMaxFields) return false;
      const int number = FieldNumberOf(tag);
      if (tag != LengthDelimitedTag(number)) {
        footprint.bytes += 16;
        if (!SkipValue(input_, tag)) return false;
        continue;
      }
      footprint.items += top && number == kItemsField ? 1 : 0;
      if (!WalkValue(type.FindFieldByNumber(number))) return false;
    }
    return true;
  }

  Footprint footprint;
  size_t fields = 0;

 private:
  bool WalkValue(const FieldDescriptor* field) {
    int size = 0;
    if (!input_.ReadVarintSizeAsInt(&size)) return false;
    footprint.bytes += kObjectBytes;
    if (field == nullptr || field->message_type() == nullptr) {
      if (!input_.Skip(size)) return false;
      // A packed number of one byte takes four or eight.
      if (field != nullptr && field->is_packable())
        footprint.bytes += 7 * static_cast<size_t>(size);
      return true;
    }
    const auto [limit, depth_left] = input_.IncrementRecursionDepthAndPushLimit(size);
    return depth_left >= 0 && Walk(*field->message_type(), false) &&
           input_.DecrementRecursionDepthAndPopLimit(limit);
  }

  grpc::ProtoBufferReader reader_;
  CodedInputStream input_;
};

}  // namespace

absl::Status Unpack(grpc::ByteBuffer& bytes, size_t limit) {
  if (!bytes.Valid()) return Invalid("the call has no request message");
  if (bytes.Length() > limit) {
    return WithReason(ErrorReason::kMessageTooLarge,
                      absl::ResourceExhaustedError(Cat("the message has ", bytes.Length(),
                                                       " bytes, and --max-message-bytes is ", limit,
                                                       "; stream it in smaller messages")));
  }
  if (!IsCompressed(bytes)) return absl::OkStatus();
  ASSIGN_OR_RETURN(grpc::ByteBuffer plain, Inflate(bytes, limit));
  bytes.Swap(&plain);
  return absl::OkStatus();
}

absl::StatusOr<Footprint> Measure(grpc::ByteBuffer& bytes, const Descriptor& type) {
  Walker walker(bytes);
  walker.Walk(type, true);
  if (walker.fields > kMaxFields) {
    return Invalid("the message has more fields than the limit of ", kMaxFields,
                   "; stream it in smaller messages");
  }
  return Footprint{walker.footprint.bytes + bytes.Length(), walker.footprint.items};
}

}  // namespace tercet
