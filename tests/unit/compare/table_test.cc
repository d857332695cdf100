#include "client/lib/compare/table.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/lib/compare/pairing.h"

namespace tercet::compare {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

TEST(Table, EachWayToSaveItGivesTheSameCells) {
  for (const char* text :
       {"name,price\n\"a, b\",1.5\nc,2.25\n", "name;price\r\na, b;1,5\r\nc;2,25\r\n",
        "name\tprice\na, b\t1.5\nc\t2.25"}) {
    const Table table = ReadTable(text, {}).value();
    EXPECT_THAT(table.columns, ElementsAre("name", "price"));
    ASSERT_EQ(table.rows.size(), 2);
    EXPECT_THAT(table.rows[0].cells, ElementsAre(R"("a, b")", "1.5"));
    EXPECT_EQ(table.rows[1].line, 3);
  }
}

TEST(Table, QuotesFollowRfc4180) {
  const Table table = ReadTable("a,b\n\"x\"\"y\",\"one\ntwo\"\n", {}).value();
  EXPECT_THAT(table.rows.at(0).cells, ElementsAre(R"("x\"y")", R"("one\ntwo")"));
  EXPECT_FALSE(ReadTable("a,b\n1,\"2\n", {}).ok());
}

TEST(Pairing, TheNthUseOfAKeyPairsWithTheNth) {
  const Pairing pairing = PairByKey({"a", "b", "a", "c"}, {"d", "a", "a", "b"});
  EXPECT_THAT(pairing.pairs, ElementsAre(Pair(0, 1), Pair(1, 3), Pair(2, 2)));
  EXPECT_THAT(pairing.missing, ElementsAre(3));
  EXPECT_THAT(pairing.extra, ElementsAre(0));
  EXPECT_THAT(pairing.repeated[0], ElementsAre(2));
}

}  // namespace
}  // namespace tercet::compare
