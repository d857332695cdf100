#include "server/transport/wire.h"

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <string>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

using google::protobuf::Message;
using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;

// Empties an item that cannot be read, but for its `continued`.
void KeepOnlyContinued(const std::string& bytes, Message& item) {
  const auto* continued = item.GetDescriptor()->FindFieldByName("continued");
  item.Clear();
  UnknownFieldSet fields;
  fields.ParseFromString(bytes);
  for (int i = 0; i < fields.field_count(); ++i) {
    const UnknownField& field = fields.field(i);
    if (field.number() == continued->number() && field.type() == UnknownField::TYPE_VARINT) {
      item.GetReflection()->SetBool(&item, continued, field.varint() != 0);
    }
  }
}

absl::StatusOr<Refusals> ReadItemByItem(grpc::ByteBuffer& bytes, Message& request) {
  request.Clear();
  UnknownFieldSet fields;
  grpc::ProtoBufferReader reader(&bytes);
  if (!fields.ParseFromZeroCopyStream(&reader))
    return Invalid("the message is not a valid ", request.GetTypeName());
  Refusals refusals;
  for (int i = 0, items = 0; i < fields.field_count(); ++i) {
    const auto* field = request.GetDescriptor()->FindFieldByNumber(fields.field(i).number());
    if (field == nullptr || fields.field(i).type() != UnknownField::TYPE_LENGTH_DELIMITED) continue;
    const std::string& part = fields.field(i).length_delimited();
    if (!field->is_repeated()) {
      if (request.GetReflection()->MutableMessage(&request, field)->MergeFromString(part)) continue;
      return Invalid(field->name(), " is malformed, or has a string that is not UTF-8");
    }
    Message& item = *request.GetReflection()->AddMessage(&request, field);
    if (!item.ParseFromString(part)) {
      KeepOnlyContinued(part, item);
      refusals.emplace_back(
          items, Invalid(field->name(),
                         ": the item's text or json is not UTF-8, or the item is malformed"));
    }
    ++items;
  }
  return refusals;
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  // The message travels in a header, which clients limit to 8 KiB once escaped.
  return {static_cast<grpc::StatusCode>(status.code()),
          RepairUtf8(Utf8Prefix(ToStd(status.message()), 2000))};
}

absl::Status ReadMessage(grpc::ByteBuffer& bytes, Message& message) {
  if (grpc::ProtoBufferReader reader(&bytes); !message.ParseFromZeroCopyStream(&reader)) {
    return Invalid("the message is not a valid ", message.GetTypeName(),
                   ", or has a string that is not UTF-8");
  }
  bytes.Clear();
  return absl::OkStatus();
}

absl::Status WriteMessage(const Message& message, grpc::ByteBuffer& bytes) {
  bool owned = false;
  bytes.Clear();
  return grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned).ok()
             ? absl::OkStatus()
             : absl::ResourceExhaustedError("the response is too large for a message");
}

absl::StatusOr<Refusals> ReadRequest(grpc::ByteBuffer& bytes, Message& request) {
  const bool whole = ReadMessage(bytes, request).ok();
  absl::StatusOr<Refusals> refusals = whole ? Refusals() : ReadItemByItem(bytes, request);
  bytes.Clear();
  return refusals;
}

}  // namespace tercet
