#include "engine/runtime/memory_budget.h"

#include <gtest/gtest.h>

namespace tercet {
namespace {

TEST(MemoryBudget, ARefusalChangesNothingAndALeaseGivesAllBack) {
  MemoryBudget budget(16'000);
  {
    MemoryLease first(budget);
    MemoryLease second(budget);
    EXPECT_TRUE(absl::IsResourceExhausted(first.Resize(16'001)));
    EXPECT_FALSE(budget.TakeShortage());
    EXPECT_TRUE(first.Resize(10'000).ok());
    EXPECT_TRUE(absl::IsUnavailable(second.Resize(10'000)));
    EXPECT_TRUE(budget.TakeShortage());
    EXPECT_EQ(budget.held(), 10'000);
    EXPECT_TRUE(first.Resize(1000).ok());
    EXPECT_TRUE(second.Resize(10'000).ok());
  }
  EXPECT_EQ(budget.held(), 0);
}

TEST(MemoryBudget, LargeRequestsLeaveRoomForSmallOnes) {
  MemoryBudget budget(16'000);
  MemoryLease large(budget);
  MemoryLease other(budget);
  EXPECT_TRUE(large.Resize(15'000).ok());
  EXPECT_FALSE(other.Resize(500).ok());
  EXPECT_TRUE(other.Resize(50).ok());
}

}  // namespace
}  // namespace tercet
