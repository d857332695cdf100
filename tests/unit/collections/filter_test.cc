#include "engine/collections/filter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/collections/search/words.h"

namespace tercet {
namespace {

bool MatchesItem(const char* filter) {
  const char* metadata =
      R"({"kind": "method", "line": 12, "tags": ["io", "net"], "owner": {"team": "db"}, "big": 9007199254740993})";
  return Filter::Parse(filter).value().Matches(PackMetadata(metadata).value());
}

TEST(Filter, MatchesValuesArraysAndNestedKeys) {
  for (const char* filter :
       {"{}", R"({"kind": "method", "line": 12.0})", R"({"line": {"$gte": 12, "$lt": 13}})",
        R"({"tags": "net"})", R"({"owner.team": "db"})", R"({"kind": {"$prefix": "meth"}})",
        R"({"$or": [{"line": 1}, {"line": {"$in": [11, 12]}}]})",
        R"({"other": {"$exists": false}})"})
    EXPECT_TRUE(MatchesItem(filter)) << filter;
  for (const char* filter :
       {R"({"line": "12"})", R"({"kind": "method", "line": 13})", R"({"big": 9007199254740992})",
        R"({"$not": {"tags": "io"}})", R"({"other": {"$lt": 1}})"})
    EXPECT_FALSE(MatchesItem(filter)) << filter;
}

TEST(Filter, AnUnknownOperatorIsNamed) {
  EXPECT_THAT(Filter::Parse(R"({"line": {"$near": 1}})").status().ToString(),
              testing::HasSubstr("$near"));
}

// The stems are those of Snowball's English stemmer.
TEST(Words, AnIdentifierIsSplitAndStemmed) {
  WordReader reader;
  for (const char* name : {"parseHTTPHeaders", "parse_http_headers", "Parsing HTTP header"})
    EXPECT_THAT(reader.Stems(name), testing::IsSupersetOf({"pars", "http", "header"})) << name;
}

}  // namespace
}  // namespace tercet
