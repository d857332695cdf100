// What is done to a request's bytes before protobuf reads them. A few bytes can stand for
// gigabytes, by compression or as empty messages.

#ifndef TERCET_SERVER_TRANSPORT_UNPACK_H_
#define TERCET_SERVER_TRANSPORT_UNPACK_H_

#include <google/protobuf/descriptor.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstddef>

#include "absl/status/statusor.h"

namespace tercet {

// Decompresses a message if its client compressed it, and holds it to --max-message-bytes.
absl::Status Unpack(grpc::ByteBuffer& bytes, size_t limit);

struct Footprint {
  size_t bytes = 0;  // About what the message takes once it is read.
  size_t items = 0;  // How often field 2 occurs at its top.
};

// Fails only for too many fields. Protobuf finds what is malformed.
absl::StatusOr<Footprint> Measure(grpc::ByteBuffer& bytes,
                                  const google::protobuf::Descriptor& type);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_UNPACK_H_
