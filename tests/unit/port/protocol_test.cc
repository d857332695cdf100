#include "client/lib/port/process/protocol.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace tercet::port {
namespace {

using ::testing::HasSubstr;

Outcome OutcomeOf(std::string_view line, bool from_reference = false) {
  return ReadReply(line, from_reference).outcome.value_or(Outcome{Outcome::kCrash, "no reply"});
}

TEST(PortProtocolTest, RequestsAreAppendedAsLines) {
  std::string out;
  AppendRequest(1, R"("f")", "[]", out);
  AppendRequest(2, R"("g")", "[NaN]", out);
  EXPECT_EQ(out, R"({"id": 1, "function": "f", "args": []}
{"id": 2, "function": "g", "args": [NaN]}
)");
}

TEST(PortProtocolTest, AResultKeepsItsSpelling) {
  const std::string_view line =
      R"({"args": [[1]], "result": [1e999, 18446744073709551617], "id": 7})";
  EXPECT_EQ(ReadReply(line, false).id, 7);
  EXPECT_EQ(OutcomeOf(line).kind, Outcome::kReturned);
  EXPECT_EQ(OutcomeOf(line).text, "[1e999, 18446744073709551617]");
  EXPECT_EQ(OutcomeOf(line).args_after, "[[1]]");
}

TEST(PortProtocolTest, ANullBesideTheOtherKeyCountsAsAbsent) {
  EXPECT_EQ(OutcomeOf(R"({"id": 1, "result": null, "error": null})").text, "null");
  EXPECT_EQ(OutcomeOf(R"({"id": 1, "result": null, "error": "no"})").kind, Outcome::kRaised);
}

TEST(PortProtocolTest, AnErrorMayBeAnyValue) {
  EXPECT_EQ(OutcomeOf(R"({"id": 1, "error": "a\nb"})").text, "a\nb");
  EXPECT_EQ(OutcomeOf(R"({"id": 1, "error": {"code": 3}})").text, R"({"code": 3})");
}

TEST(PortProtocolTest, ALineMayHaveAByteOrderMarkAndACarriageReturn) {
  const std::string_view line = "\xEF\xBB\xBF{\"id\": 1, \"result\": 2}\r";
  EXPECT_EQ(OutcomeOf(line).text, "2");
  EXPECT_EQ(ReadReply(line, false).printed, "");
  EXPECT_EQ(ReadReply(" \r", false).printed, "");
}

TEST(PortProtocolTest, OnlyTheReferenceMayDeclineACase) {
  const std::string_view line =
      R"({"id": 1, "error": "x", "unfinished": "exhausted", "printed": "p"})";
  EXPECT_EQ(OutcomeOf(line, true).kind, Outcome::kExhausted);
  EXPECT_EQ(OutcomeOf(line, true).printed, "p");
  EXPECT_EQ(OutcomeOf(line, false).kind, Outcome::kRaised);
  EXPECT_EQ(OutcomeOf(line, false).printed, "");
}

TEST(PortProtocolTest, OtherOutputIsNoReply) {
  for (const std::string_view line : {"debug", R"({"level": "info"})", "[1]", R"(the "id": 3)"}) {
    EXPECT_FALSE(ReadReply(line, false).outcome.has_value()) << line;
    EXPECT_EQ(ReadReply(line, false).printed, line);
  }
}

TEST(PortProtocolTest, OutputWithNoNewlineIsSplitFromTheReply) {
  const std::string_view line = R"(debug{"id": 1, "result": {"id": 2}})";
  EXPECT_EQ(ReadReply(line, false).printed, "debug");
  EXPECT_EQ(OutcomeOf(line).text, R"({"id": 2})");
}

TEST(PortProtocolTest, ABadReplySaysWhatIsWrong) {
  for (const auto& [line, problem] : {std::pair(R"({"id": 1})", "neither"),
                                      {R"({"id": 1, "result": 2, "error": "x"})", "both"},
                                      {R"({"id": "1", "result": 2})", "no integer"},
                                      {R"({"id": 1, "result": inf})", "invalid JSON"}}) {
    EXPECT_EQ(OutcomeOf(line).kind, Outcome::kBadReply) << line;
    EXPECT_THAT(OutcomeOf(line).text, HasSubstr(problem));
  }
}

TEST(PortProtocolTest, APrintedPythonDictStillNamesItsCase) {
  EXPECT_EQ(ReadReply("{'id': 12, 'result': True}", false).id, 12);
}

}  // namespace
}  // namespace tercet::port
