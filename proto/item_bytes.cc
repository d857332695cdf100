#include "proto/item_bytes.h"

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <utility>

#include "proto/wire_format.h"

namespace tercet {
using google::protobuf::Message;

void MessageWriter::Add(uint8_t field, const Message& value, size_t bytes) {
  using google::protobuf::io::CodedOutputStream;
  const size_t needed = 1 + CodedOutputStream::VarintSize64(bytes) + bytes;
  if (slices_.empty() || used_ + needed > slices_.back().size()) {
    CloseSlice();
    slices_.emplace_back(std::max(needed, std::clamp<size_t>(size_, 2 << 10, 256 << 10)));
  }
  uint8_t* out = const_cast<uint8_t*>(slices_.back().begin()) + used_;
  *out++ = static_cast<uint8_t>(LengthDelimitedTag(field));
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
  grpc::ProtoBufferReader reader(&response);
  google::protobuf::io::CodedInputStream input(&reader);
  while (const uint32_t tag = input.ReadTag()) {
    if (tag != LengthDelimitedTag(kResultsField)) {
      if (!SkipValue(input, tag)) return false;
      continue;
    }
    const auto outer_limit = input.ReadLengthAndPushLimit();
    if (!result.ParseFromCodedStream(&input) || input.BytesUntilLimit() != 0 ||
        !input.CheckEntireMessageConsumedAndPopLimit(outer_limit))
      return false;
    take();
  }
  return true;
}

}  // namespace tercet
