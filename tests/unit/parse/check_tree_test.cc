#include "engine/python/parse/check_tree.h"

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

namespace tercet::python {
namespace {

using ::testing::HasSubstr;

// Checks the tree of `x = 1` after a change to it.
std::string Check(const std::function<void(std::vector<Node>&)>& change) {
  std::vector<Node> nodes = {{NodeKind::kName, Field::kTargets, Tag::kStore, {}, 1, 0, 1},
                             {NodeKind::kConstant, Field::kValue, Tag::kInt, {}, 1, 4, 5},
                             {NodeKind::kAssign, Field::kBody, Tag::kNone, {}, 3, 0, 5},
                             {NodeKind::kModule, Field::kNone, Tag::kNone, {}, 4, 0, 6}};
  change(nodes);
  return std::string(CheckTree({.text = "x = 1\n", .nodes = nodes}).message());
}

TEST(CheckTreeTest, NamesEachKindOfDamage) {
  EXPECT_EQ(Check([](auto&) {}), "");
  EXPECT_THAT(Check([](auto& n) { n[0].kind = NodeKind{}; }), HasSubstr("unknown kind"));
  EXPECT_THAT(Check([](auto& n) { n.pop_back(); }), HasSubstr("not the root"));
  EXPECT_THAT(Check([](auto& n) { n[2].size = 4; }), HasSubstr("wrong size"));
  EXPECT_THAT(Check([](auto& n) { n[1].end = 7; }), HasSubstr("bad span"));
  EXPECT_THAT(Check([](auto& n) { n[1].end = 6; }), HasSubstr("outside its span"));
  EXPECT_THAT(Check([](auto& n) { n[0].end = 5; }), HasSubstr("out of order"));
  EXPECT_THAT(Check([](auto& n) { n[1].field = Field::kTest; }), HasSubstr("does not have"));
  EXPECT_THAT(Check([](auto& n) { n[0].field = Field::kValue; }), HasSubstr("two children"));
  EXPECT_THAT(Check([](auto& n) { n[1].kind = NodeKind::kPass; }), HasSubstr("does not belong"));
}

}  // namespace

}  // namespace tercet::python
