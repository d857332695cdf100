#include "client/lib/port/process/failure_budget.h"

#include <gtest/gtest.h>

#include <string>

namespace tercet::port {
namespace {

// How many different cases with this outcome use up the budget. It gives up at 1000.
int CasesToExhaust(FailureBudget& budget, Outcome::Kind kind) {
  int count = 1;
  while (count < 1000 && !budget.Charge(std::to_string(count), {kind})) ++count;
  return count;
}

TEST(FailureBudgetTest, HangsAndMemoryFaultsShareALimit) {
  FailureBudget budget = FailureBudget::ForPort();
  EXPECT_FALSE(budget.Charge("[0]", {Outcome::kMemory}));
  EXPECT_EQ(budget.StopReason(), "");
  EXPECT_EQ(CasesToExhaust(budget, Outcome::kHang), 2);
  EXPECT_EQ(budget.StopReason(),
            "it stopped early, since the port took too much time or memory on 3 inputs");
}

TEST(FailureBudgetTest, TheReferenceMayHangMoreOften) {
  FailureBudget budget = FailureBudget::ForReference();
  EXPECT_EQ(CasesToExhaust(budget, Outcome::kHang), 16);
}

TEST(FailureBudgetTest, MoreCrashesAreAllowedOnceACaseHasSurvived) {
  FailureBudget budget = FailureBudget::ForPort();
  EXPECT_EQ(CasesToExhaust(budget, Outcome::kCrash), 20);
  budget = FailureBudget::ForPort();
  budget.Charge("[0]", {Outcome::kRaised});
  EXPECT_EQ(CasesToExhaust(budget, Outcome::kCrash), 250);
  EXPECT_EQ(budget.StopReason(), "it stopped early, since the port crashed on 250 inputs");
}

TEST(FailureBudgetTest, ARepeatedCaseAndALiveProcessCostNothing) {
  FailureBudget budget = FailureBudget::ForPort();
  for (int i = 0; i < 10; ++i) EXPECT_FALSE(budget.Charge("[0]", {Outcome::kHang}));
  EXPECT_EQ(CasesToExhaust(budget, Outcome::kBadReply), 1000);
}

}  // namespace
}  // namespace tercet::port
