#include "proto/item_bytes.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <utility>

namespace tercet {
namespace {

using google::protobuf::Message;

constexpr uint8_t TagOf(uint8_t field) {
  return field << 3 | 2;
}  // The wire type of what has a length.

}  // namespace

void MessageWriter::Add(uint8_t field, const Message& value, size_t bytes) {
  using google::protobuf::io::CodedOutputStream;
  const size_t needed = 1 + CodedOutputStream::VarintSize64(bytes) + bytes;
  if (slices_.empty() || used_ + needed > slices_.back().size()) {
    CloseSlice();
    slices_.emplace_back(std::max(needed, std::clamp<size_t>(size_, 2 << 10, 256 << 10)));
  }
  uint8_t* out = const_cast<uint8_t*>(slices_.back().begin()) + used_;
  *out++ = TagOf(field);
  value.SerializeWithCachedSizesToArray(CodedOutputStream::WriteVarint64ToArray(bytes, out));
  used_ += needed;
  size_ += needed;
}

void MessageWriter::CloseSlice() {
  if (!slices_.empty()) slices_.back() = slices_.back().sub(0, std::exchange(used_, 0));
}

grpc::ByteBuffer MessageWriter::Finish(uint8_t field, const Message* last) {
  if (last != nullptr) Add(field, *last, last->ByteSizeLong());
  CloseSlice();
  const grpc::ByteBuffer bytes(slices_.data(), slices_.size());
  *this = {};
  return bytes;
}

bool ForEachResult(grpc::ByteBuffer& response, Message& result, absl::FunctionRef<void()> take) {
  using google::protobuf::internal::WireFormatLite;
  grpc::ProtoBufferReader reader(&response);
  google::protobuf::io::CodedInputStream input(&reader);
  while (const uint32_t tag = input.ReadTag()) {
    result.Clear();
    if (tag != TagOf(kResultsField)) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
    } else if (WireFormatLite::ReadMessage(&input, &result)) {
      take();
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace tercet
