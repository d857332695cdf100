#include <gtest/gtest.h>

#include <string>

#include "base/error_reason.h"
#include "proto/grpc_status.h"
#include "proto/item_bytes.h"
#include "proto/wire_format.h"
#include "tercet/v1/parse.pb.h"

namespace tercet {
namespace {

grpc::ByteBuffer BufferOf(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

TEST(GrpcStatus, AReasonAndAFieldCrossTheWire) {
  const absl::Status sent =
      WithReason(ErrorReason::kBadQuery, InField(Invalid("empty"), "queries[2]"));
  EXPECT_EQ(FromGrpc(ToGrpc(sent)), sent);
  EXPECT_EQ(ReasonOf(FromGrpc(ToGrpc(absl::NotFoundError("x")))), "NOT_FOUND");
  EXPECT_TRUE(IsFromServer(ToGrpc(absl::CancelledError(""))));
  EXPECT_FALSE(IsFromServer(grpc::Status::CANCELLED));
}

TEST(GrpcStatus, TheLongestErrorFitsEightKibibytesOfTrailers) {
  const grpc::Status status = ToGrpc(Invalid(std::string(100'000, '\xFF')));
  // In a trailer, a byte of the message may take three, and three of the details take four.
  EXPECT_LT(3 * status.error_message().size() + status.error_details().size() * 4 / 3, 7900);
}

TEST(WireFormat, MessagesOfAnySizeReadBack) {
  for (const size_t size : {0, 1, 30, (1 << 20) - 4, 1 << 20, 5 << 20}) {
    v1::SourceFile sent;
    sent.set_source(std::string(size, 'x'));
    grpc::ByteBuffer bytes;
    ASSERT_TRUE(WriteMessage(sent, bytes).ok());
    EXPECT_EQ(bytes.Length(), sent.SerializeAsString().size());
    v1::SourceFile received;
    ASSERT_TRUE(ReadMessage(bytes, received).ok());
    EXPECT_TRUE(received.source() == sent.source());
  }
}

TEST(WireFormat, ResultsAreReadPastUnknownFieldsAndACutOneIsRefused) {
  v1::ParseResponse response;
  response.add_results()->set_dump("a");
  response.add_results()->set_dump("b");
  // Field 9 as a varint, a fixed64, a string and a fixed32.
  const std::string bytes =
      "\x48\x96\x01\x49........\x4a\x02..\x4d...." + response.SerializeAsString();
  v1::ParseResult result;
  std::string dumps;
  grpc::ByteBuffer whole = BufferOf(bytes);
  EXPECT_TRUE(ForEachResult(whole, result, [&] { dumps += result.dump(); }));
  EXPECT_EQ(dumps, "ab");
  grpc::ByteBuffer cut = BufferOf(bytes.substr(0, bytes.size() - 3));
  EXPECT_FALSE(ForEachResult(cut, result, [] {}));
}

}  // namespace
}  // namespace tercet
