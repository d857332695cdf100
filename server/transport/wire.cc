#include "server/transport/wire.h"

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <string>

#include "base/error_reason.h"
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

absl::StatusOr<Refusals> ReadRequest(grpc::ByteBuffer& bytes, Message& request) {
  const bool whole = ReadMessage(bytes, request).ok();
  absl::StatusOr<Refusals> refusals = whole ? Refusals() : ReadItemByItem(bytes, request);
  bytes.Clear();
  return refusals;
}

void ToProto(const Execution& execution, v1::Execution& out) {
  out.set_device(execution.device.data(), execution.device.size());
  out.set_implementation(static_cast<v1::Implementation>(execution.implementation));
  out.set_batch_size(execution.batch_size);
  out.set_precision(execution.precision.data(), execution.precision.size());
  out.set_queue_seconds(execution.queue_seconds);
  out.set_compute_seconds(execution.compute_seconds);
  out.clear_fallback_reason();
  if (!execution.fallback_reason.empty())
    out.set_fallback_reason(RepairUtf8(execution.fallback_reason));
}

void WriteItemError(const absl::Status& status, v1::ItemError& out) {
  out.set_code(status.raw_code());
  out.set_message(RepairUtf8(ToStd(status.message())));
  out.set_reason(ReasonOf(status));
}

}  // namespace tercet
