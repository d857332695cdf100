// The expected trees and errors are those of CPython's ast module.

#include "engine/python/parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "engine/python/parse/notebook.h"

namespace tercet::python {
namespace {

ParsedFile ParseBytes(std::string bytes, const Options& options, Format format = Format::kPython) {
  Source source = {std::move(bytes)};
  EXPECT_EQ(DecodeAs(format, source), absl::OkStatus());
  return Parser().Parse(source, options, {}).value();
}

TEST(Parser, PowerBindsTighterThanMinus) {
  EXPECT_THAT(ParseBytes("-2 ** 2", {.dump = true}).dump,
              testing::StartsWith("Module(body=[Expr(value=UnaryOp(op=USub(), operand=BinOp("));
}

TEST(Parser, SourceIsDecodedByCPythonsRules) {
  for (const char* bytes :
       {"'\xC3\xA9'", "\xEF\xBB\xBF'\xC3\xA9'\r\n", "# coding: latin-1\n'\xE9'"})
    EXPECT_THAT(ParseBytes(bytes, {.dump = true}).dump, testing::HasSubstr("Constant(value='é', "));
  EXPECT_FALSE(ParseBytes("'\xE9'", {}).errors.empty());
}

TEST(Parser, ABrokenLineCostsOnlyItself) {
  const ParsedFile file = ParseBytes("def a(): pass\nx = (\ndef b(): pass\n", {.api = true});
  ASSERT_EQ(file.errors.size(), 1);
  EXPECT_EQ(file.errors[0].line, 2);
  EXPECT_EQ(file.errors[0].message, "'(' was never closed");
  EXPECT_THAT(file.api.value_or(ModuleApi()).definitions,
              testing::IsSupersetOf({testing::Field(&Definition::name, "a"),
                                     testing::Field(&Definition::name, "b")}));
}

TEST(Parser, NewerSyntaxIsAnErrorInAnOlderVersion) {
  const char* source = "match x:\n  case 1: pass\n";
  EXPECT_EQ(ParseBytes(source, {.version = ParseVersion("3.9").value()}).errors.size(), 1);
  EXPECT_EQ(ParseBytes(source, {.version = ParseVersion("3.10").value()}).errors.size(), 0);
}

TEST(Parser, ChunksAreNamedAsQualnameNamesThem) {
  std::vector<std::string> names;
  for (const Chunk& chunk :
       ParseBytes("import os\nclass A:\n  def f(self): pass\ndef g(): pass\n", {.chunks = true})
           .chunks)
    names.push_back(chunk.qualified_name);
  EXPECT_THAT(names, testing::ElementsAre("", "A", "A.f", "g"));
}

TEST(Parser, ANotebookOpensInUtf8AndUtf16) {
  const std::string json = R"({"cells": [{"cell_type": "code", "source": ["%time\n", "x = ("]}]})";
  std::string utf16 = "\xFF\xFE";
  for (const char c : json) utf16 += {c, '\0'};
  for (const std::string& bytes : {json, "\xEF\xBB\xBF" + json, utf16})
    EXPECT_EQ(ParseBytes(bytes, {}, Format::kNotebook).errors.at(0).line, 2);
}

}  // namespace
}  // namespace tercet::python
