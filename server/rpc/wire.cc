#include "server/rpc/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <string>

#include "base/status.h"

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
  if (!bytes.Valid()) return Invalid("the call has no request message");
  const bool whole = [&] {
    grpc::ProtoBufferReader reader(&bytes);
    return request.ParseFromZeroCopyStream(&reader);
  }();
  absl::StatusOr<Refusals> refusals = whole ? Refusals() : ReadItemByItem(bytes, request);
  bytes.Clear();
  return refusals;
}

void ResponseWriter::AddField(uint8_t number, const Message& value, size_t bytes) {
  using google::protobuf::io::CodedOutputStream;
  const size_t needed = 1 + CodedOutputStream::VarintSize64(bytes) + bytes;
  if (slices_.empty() || used_ + needed > slices_.back().size()) {
    CloseSlice();
    slices_.emplace_back(std::max(needed, std::clamp<size_t>(size_, 2 << 10, 256 << 10)));
  }
  uint8_t* out = const_cast<uint8_t*>(slices_.back().begin()) + used_;
  *out++ = number << 3 | 2;  // The wire type of what has a length.
  value.SerializeWithCachedSizesToArray(CodedOutputStream::WriteVarint64ToArray(bytes, out));
  used_ += needed;
  size_ += needed;
}

void ResponseWriter::CloseSlice() {
  if (!slices_.empty()) slices_.back() = slices_.back().sub(0, std::exchange(used_, 0));
}

grpc::ByteBuffer ResponseWriter::Finish(const Message* execution) {
  if (execution != nullptr) AddField(2, *execution, execution->ByteSizeLong());
  CloseSlice();
  const grpc::ByteBuffer bytes(slices_.data(), slices_.size());
  *this = {};
  return bytes;
}

}  // namespace tercet
