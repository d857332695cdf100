#include "client/lib/port/report/report_builder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/status.h"

namespace tercet::port {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// `matches` cases of f(x) agree, and on `failures` both sides raise.
FunctionReport ReportOn(int matches, int failures, const std::string& stop_reason = "") {
  FunctionReport report = {.name = "f", .parameters = {"x"}};
  ReportBuilder builder(report, {});
  for (int i = 0; i < matches; ++i)
    builder.Add(
        {{.args = Cat("[", i, "]"), .expected = {.text = Cat(i)}, .kind = CaseResult::kMatch}});
  builder.Add(std::vector(failures, CaseResult{.args = "[-1]",
                                               .expected = {Outcome::kRaised, "ValueError"},
                                               .kind = CaseResult::kBothFailed}));
  builder.Finish(stop_reason);
  return report;
}

TEST(ReportBuilderTest, APassNeedsResultsOnMoreThanOneCaseInTwenty) {
  EXPECT_EQ(ReportOn(6, 94).verdict, FunctionReport::kNoDifference);
  EXPECT_EQ(ReportOn(5, 95).verdict, FunctionReport::kInconclusive);
  EXPECT_THAT(ReportOn(5, 95).reason, HasSubstr("the first f(x=-1): ValueError"));
}

TEST(ReportBuilderTest, ARunThatStoppedEarlyIsNoPass) {
  EXPECT_EQ(ReportOn(100, 0, "it stopped").verdict, FunctionReport::kInconclusive);
}

TEST(ReportBuilderTest, TheSmallestCaseOfEachKindIsKept) {
  FunctionReport report;
  ReportBuilder builder(report, {});
  builder.Add({{.args = "[1000]", .kind = CaseResult::kCrash},
               {.args = "[10]", .kind = CaseResult::kCrash},
               {.args = "[100]", .kind = CaseResult::kCrash},
               {.args = "[1]", .kind = CaseResult::kHang}});
  report.findings = builder.SmallestDifferences();
  builder.Finish("it stopped");
  ASSERT_EQ(report.findings.size(), 2);
  EXPECT_EQ(report.findings[0].result.args, "[1]");
  EXPECT_EQ(report.findings[1].result.args, "[10]");
  EXPECT_EQ(report.count(CaseResult::kValue), 4);
  EXPECT_EQ(report.verdict, FunctionReport::kDiffers);
  EXPECT_THAT(report.notes, ElementsAre("it stopped"));
}

}  // namespace
}  // namespace tercet::port
