#include "client/lib/port/scaffold/rust_code.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>

#include "base/status.h"

namespace tercet::port {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Type 0 holds the one parameter, type 1 is None, and type 2 is str. `types` follow from 3, which
// is the parameter's.
RustCode CodeFor(const std::string& types, const std::string& rest = "name: 'f' returns: 2",
                 const std::string& parameter = "x") {
  v1::ReferenceFunction function;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      Cat("types: [{kind: VALUE_KIND_TUPLE items: 3 keys: '", parameter,
          "'}, {kind: VALUE_KIND_CHOICE choices: 'null'}, {kind: VALUE_KIND_STR}, ", types, "] ",
          rest),
      &function));
  const DrivenFunction driven = {function};
  return GenerateRustCode({.name = "m"}, {&driven, 1}, {}).value();
}

TEST(RustCodeTest, EachTypeHasItsRustName) {
  for (const auto& [types, name] : {
           std::pair(
               "{kind: VALUE_KIND_INT min: '-9223372036854775808' max: '9223372036854775807'}",
               "i64"),
           {"{kind: VALUE_KIND_INT min: '0' max: '9223372036854775808'}", "i128"},
           {"{kind: VALUE_KIND_INT min: '0' max: '170141183460469231731687303715884105728'}",
            "BigInt"},
           {"{kind: VALUE_KIND_INT builtin: 'numpy.uint16'}", "u16"},
           {"{kind: VALUE_KIND_FLOAT builtin: 'numpy.float32'}", "f32"},
           {"{kind: VALUE_KIND_CHOICE choices: ['true', 'false']}", "bool"},
           {"{kind: VALUE_KIND_CHOICE choices: ['1', 'true']}", "Value"},
           {"{kind: VALUE_KIND_UNION items: [1, 2]}", "Option<String>"},
           {"{kind: VALUE_KIND_UNION items: [2, 4]}, {kind: VALUE_KIND_FLOAT}", "Value"},
           {"{kind: VALUE_KIND_TUPLE items: 2}", "(String,)"},
           {"{kind: VALUE_KIND_DICT items: 4}, {kind: VALUE_KIND_TUPLE items: [2, 1]}",
            "Dict<String, ()>"},
           {"{kind: VALUE_KIND_LIST items: 3}", "Vec<Value>"},
       }) {
    EXPECT_THAT(CodeFor(types).signatures, ElementsAre(Cat("pub fn f(x: ", name, ") -> String")));
  }
}

TEST(RustCodeTest, KeywordsAndTakenNamesAreRenamedButNotOnTheWire) {
  const RustCode code =
      CodeFor("{kind: VALUE_KIND_RECORD class_name: 'Result' keys: 'type' items: 2}",
              "name: 'match' returns: 2", "ref");
  EXPECT_THAT(code.signatures, ElementsAre("pub fn match_(ref_: PyResult) -> String"));
  EXPECT_THAT(code.adapter, HasSubstr(R"(wire_struct!(PyResult, type_ = "type");)"));
  EXPECT_THAT(code.adapter, HasSubstr(R"("match" => {)"));
}

TEST(RustCodeTest, AClassThatHoldsItselfIsBoxedOnlyWhereItIsInline) {
  const RustCode code = CodeFor(
      "{kind: VALUE_KIND_RECORD class_name: 'Node' keys: ['next', 'children'] items: [4, 5]},"
      "{kind: VALUE_KIND_UNION items: [3, 1]}, {kind: VALUE_KIND_LIST items: 3}");
  EXPECT_THAT(code.stubs, HasSubstr("pub next: Option<Box<Node>>,\n    pub children: Vec<Node>,"));
}

TEST(RustCodeTest, AKeyThatIsNoIdentifierStaysOutOfTheSource) {
  const RustCode code =
      CodeFor(R"({kind: VALUE_KIND_RECORD class_name: 'Row' keys: 'a"); evil(' items: 2})");
  EXPECT_THAT(code.signatures, ElementsAre("pub fn f(x: Dict<String, Value>) -> String"));
  EXPECT_THAT(code.stubs + code.adapter, ::testing::Not(HasSubstr("evil")));
}

TEST(RustCodeTest, AFunctionThatReturnsNoneMayChangeItsList) {
  const RustCode code = CodeFor("{kind: VALUE_KIND_LIST items: 2}", "name: 'f' returns: 1");
  EXPECT_THAT(code.signatures, ElementsAre("pub fn f(x: &mut Vec<String>)"));
  EXPECT_THAT(code.adapter, HasSubstr("Some(vec![a0.to_wire()])"));
}

}  // namespace
}  // namespace tercet::port
