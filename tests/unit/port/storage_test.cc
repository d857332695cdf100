// The files beside a reference: its config, its saved failures and its recordings.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "client/lib/port/storage/config.h"
#include "client/lib/port/storage/recording.h"
#include "client/lib/port/storage/saved_failures.h"
#include "tests/support/temporary_folder.h"

namespace tercet::port {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PortFileTest : public ::testing::Test {
 protected:
  std::string Write(const std::string& text) const { return folder_.Write("file", text); }

 private:
  TemporaryFolder folder_;
};

using PortConfigTest = PortFileTest;
using SavedFailuresTest = PortFileTest;
using RecordingTest = PortFileTest;

TEST_F(PortConfigTest, MoreSpecificBoundsComeLater) {
  const Config config = ReadConfig(Write(R"(
      int_bits = 32
      [functions.f.args.x]
      type = "float"
      min = 0.5
      [functions.f]
      max = "10**30")"))
                            .value();
  ASSERT_EQ(config.bounds.size(), 3);
  EXPECT_EQ(config.bounds[0].ShortDebugString(), "int_bits: 32");
  EXPECT_EQ(config.bounds[1].ShortDebugString(), R"(function: "f" max: "10**30")");
  EXPECT_EQ(config.bounds[2].ShortDebugString(),
            R"(function: "f" parameter: "x" annotation: "float" min: "0.5")");
}

TEST_F(PortConfigTest, AFlagOverridesAFunctionsToleranceAndThatTheFiles) {
  const Config config =
      ReadConfig(Write("rtol = 1\natol = 1\nulp = 1\n[functions.f]\natol = 2\nulp = 2")).value();
  v1::VerifyOptions flags;
  flags.set_max_ulps(0);
  EXPECT_EQ(config.OptionsFor("f", flags).ShortDebugString(), "rtol: 1 atol: 2 max_ulps: 0");
  EXPECT_EQ(config.OptionsFor("g", {}).ShortDebugString(), "rtol: 1 atol: 1 max_ulps: 1");
}

TEST_F(PortConfigTest, ItReadsAFileAsWindowsSavesIt) {
  const std::string text =
      "\xEF\xBB\xBF[functions.f]\r\nskip = true\r\n[functions.g]\r\nskip = false\r\n";
  EXPECT_THAT(ReadConfig(Write(text)).value().skipped, ElementsAre("f"));
}

TEST_F(PortConfigTest, AnErrorNamesTheLineAndTheKey) {
  for (const auto& [text, message] : {
           std::pair("[functions.f.args.x]\n\nrtol = 1",
                     ":3: `rtol` is not known here; a parameter takes"),
           {"skip = true", ":1: `skip` is not known here"},
           {"min_length = 1.5", ":1: `min_length` must be an integer"},
           {"int_bits = 4294967304", ":1: `int_bits` must be an integer"},
           {"finite = 1", ":1: `finite` must be true or false"},
           {"[functions]\nf = 1", ":1: `functions` must hold a table for `f`"},
           {"\n\xC3\xA9 = 1", ":2: "},
       }) {
    const std::string path = Write(text);
    EXPECT_THAT(ReadConfig(path).status().ToString(), HasSubstr(path + message));
  }
}

FunctionReport ReportWithFinding(const std::string& function, const std::string& args) {
  return {.name = function, .findings = {Finding{.result = {.args = args}}}};
}

TEST_F(SavedFailuresTest, ItKeepsTheFiftyNewestOnceEach) {
  const std::string path = Write("");
  SavedFailures failures = SavedFailures::Read(path).value();
  for (int i = 0; i < 104; ++i)
    ASSERT_TRUE(failures.Save(ReportWithFinding("f", Cat("[", i / 2, "]"))).ok());
  const std::vector<std::string> saved = SavedFailures::Read(path)->Of("f");
  ASSERT_EQ(saved.size(), 50);
  EXPECT_EQ(saved.front(), "[51]");
  EXPECT_EQ(saved.back(), "[2]");
}

TEST_F(SavedFailuresTest, SavingKeepsWhatAnotherRunHasAdded) {
  const std::string path = Write("");
  SavedFailures failures = SavedFailures::Read(path).value();
  Write(R"({"function": "g", "args": [NaN]})");
  ASSERT_TRUE(failures.Save(ReportWithFinding("f", "[1]")).ok());
  EXPECT_THAT(SavedFailures::Read(path)->Of("f"), ElementsAre("[1]"));
  EXPECT_THAT(SavedFailures::Read(path)->Of("g"), ElementsAre("[NaN]"));
}

TEST_F(SavedFailuresTest, ADamagedFileIsNamedAndLeftAlone) {
  const std::string path = Write("");
  SavedFailures failures = SavedFailures::Read(path).value();
  Write("\n<<<<<<< HEAD");
  EXPECT_THAT(failures.Save(ReportWithFinding("f", "[1]")).ToString(), HasSubstr(path + ":2: "));
  EXPECT_EQ(ReadFile(path).value(), "\n<<<<<<< HEAD");
}

TEST_F(SavedFailuresTest, ThereAreNoneAtFirst) {
  EXPECT_EQ(SavedFailures::DefaultPath("src/a.py"), "src/.tercet/a.failures.jsonl");
  EXPECT_THAT(SavedFailures::Read(Write("") + ".absent").value().Of("f"), ElementsAre());
}

TEST_F(RecordingTest, AWrittenCaseReadsBack) {
  v1::ReferenceFunction function;
  function.set_name("f");
  function.add_types()->add_keys("xs");
  function.add_uses("sort");
  const CaseResult sorts = {
      .args = "[[2, 1]]", .expected = {.text = "null", .args_after = "[[1, 2]]"}, .id = 8};
  const CaseResult raises = {
      .args = "[[]]", .expected = {Outcome::kRaised, "Error: \"\n"}, .id = 9};
  const std::vector<RecordedFunction> read =
      ReadRecording(Write(Cat(RecordingLine("m", function, sorts, true), "\n",
                              RecordingLine("m", function, raises, false))))
          .value();
  ASSERT_EQ(read.size(), 1);
  EXPECT_EQ(read[0].module, "m");
  EXPECT_THAT(read[0].parameters, ElementsAre("xs"));
  EXPECT_THAT(read[0].operations, ElementsAre("sort"));
  ASSERT_EQ(read[0].cases.size(), 2);
  EXPECT_EQ(read[0].cases[0].expected.args_after, "[[1, 2]]");
  EXPECT_EQ(read[0].cases[1].id, 9);
  EXPECT_EQ(read[0].cases[1].expected.kind, Outcome::kRaised);
  EXPECT_EQ(read[0].cases[1].expected.text, raises.expected.text);
}

TEST_F(RecordingTest, ACaseNeedsAnOutcomeButNoId) {
  const std::string line = R"({"function": "f", "args": [], "result": null})";
  EXPECT_EQ(ReadRecording(Write("\n" + line)).value()[0].cases[0].id, 2);
  EXPECT_THAT(ReadRecording(Write(line + "\n"
                                         R"({"function": "f", "args": []})"))
                  .status()
                  .ToString(),
              HasSubstr(":2: a recorded case needs"));
}

}  // namespace
}  // namespace tercet::port
