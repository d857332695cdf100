#include "engine/runtime/admission.h"

#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error_reason.h"

namespace tercet {
namespace {

constexpr double kNoDeadline = 0;

class AdmissionTest : public testing::Test {
 protected:
  void Teach(const char* method, double seconds) {
    CallContext context;
    const auto ticket = admission_.Admit({.method = method, .bytes = 1000}, context).value();
    *context.busy_seconds = seconds;
    ticket->MarkSucceeded();
  }

  // The reason for refusing a request, or "OK". One that is admitted stays open.
  std::string Offer(const Admission::Demand& demand, double seconds_left = kNoDeadline) {
    CallContext context;
    if (seconds_left != kNoDeadline)
      context.deadline =
          Clock::now() + std::chrono::milliseconds(static_cast<int>(1000 * seconds_left));
    auto ticket = admission_.Admit(demand, context);
    if (!ticket.ok()) return ReasonOf(ticket.status());
    open_.push_back(*std::move(ticket));
    return "OK";
  }

  // How many of 100 requests it admits.
  int Flood(const char* method, double seconds_left) {
    int admitted = 0;
    for (int i = 0; i < 100; ++i)
      admitted += Offer({.method = method, .bytes = 1000}, seconds_left) == "OK" ? 1 : 0;
    return admitted;
  }

  Admission admission_{{.open_calls = 2, .queue_bytes = 10'000, .memory_bytes = 16'000}};
  std::vector<std::unique_ptr<Admission::Ticket>> open_;
};

TEST_F(AdmissionTest, AFullQueueRefusesOnlyItsOwnJobAndAnEmptyOneTakesAnything) {
  EXPECT_EQ(Offer({.queue = "parse", .bytes = 50'000}), "OK");
  EXPECT_EQ(Offer({.queue = "parse", .bytes = 1}), "QUEUE_FULL");
  EXPECT_EQ(Offer({.queue = "embed", .bytes = 1}), "OK");
  EXPECT_EQ(Offer({.bytes = 50'000}), "OK");
  EXPECT_EQ(Offer({.bytes = 50'000}), "OK");
  open_.clear();
  EXPECT_EQ(Offer({.queue = "parse", .bytes = 1}), "OK");
}

TEST_F(AdmissionTest, ARefusalOfMemoryChangesNothingAndAnAccountGivesAllBack) {
  {
    MemoryAccount first(admission_);
    MemoryAccount second(admission_);
    EXPECT_EQ(ReasonOf(first.Resize(16'001)), "MEMORY_LIMIT");
    EXPECT_TRUE(first.Resize(10'000).ok());
    CallContext context = {.memory = &second};
    EXPECT_EQ(ReasonOf(admission_.Admit({.memory_bytes = 10'000}, context).status()),
              "MEMORY_IN_USE");
    EXPECT_EQ(admission_.memory_in_use(), 10'000);
    EXPECT_TRUE(first.Resize(1000).ok());
    EXPECT_TRUE(context.Charge(6000).ok());
    EXPECT_TRUE(context.Charge(4000).ok());
    EXPECT_EQ(admission_.memory_in_use(), 11'000);
  }
  EXPECT_EQ(admission_.memory_in_use(), 0);
}

TEST_F(AdmissionTest, LargeRequestsLeaveMemoryForSmallOnes) {
  MemoryAccount large(admission_);
  MemoryAccount other(admission_);
  EXPECT_TRUE(large.Resize(15'000).ok());
  EXPECT_FALSE(other.Resize(500).ok());
  EXPECT_TRUE(other.Resize(50).ok());
}

TEST_F(AdmissionTest, AStalledCallIsCancelledOnlyWhenAnotherNeedsItsRoom) {
  int cancelled = 0;
  Admission::OpenCall idle([&] { cancelled += 1; });
  Admission::OpenCall working([&] { cancelled += 10; });
  ASSERT_TRUE(idle.Enter(admission_).ok());
  ASSERT_TRUE(working.Enter(admission_).ok());
  idle.WaitFor(Admission::OpenCall::Wait::kClient);
  const Clock::time_point later = Clock::now() + std::chrono::seconds(1);
  EXPECT_EQ(admission_.CancelStalled(later), 0);

  MemoryAccount large(admission_);
  large.Force(15'000);
  EXPECT_FALSE(MemoryAccount(admission_).Resize(5000).ok());
  EXPECT_EQ(admission_.CancelStalled(later), 0) << "it holds no memory";

  EXPECT_EQ(ReasonOf(Admission::OpenCall().Enter(admission_)), "TOO_MANY_CALLS");
  EXPECT_EQ(admission_.CancelStalled(later), 1);
  EXPECT_EQ(cancelled, 1);
}

TEST_F(AdmissionTest, ADrainRefusesNewCallsAndCountsOpenOnes) {
  std::optional<Admission::OpenCall> open(std::in_place);
  ASSERT_TRUE(open->Enter(admission_).ok());
  EXPECT_EQ(admission_.Drain(Clock::now()), 1);
  EXPECT_EQ(ReasonOf(Admission::OpenCall().Enter(admission_)), "SHUTTING_DOWN");
  open.reset();
  EXPECT_EQ(admission_.Drain(Clock::time_point::max()), 0);
}

TEST_F(AdmissionTest, AdmitsWhatFitsHalfOfTheDeadline) {
  Teach("Embed", 0.125);
  EXPECT_EQ(Flood("Embed", 2.2), 8);
  EXPECT_EQ(Offer({.method = "Embed", .bytes = 1000}, 2.2), "OVERLOADED");
  open_.pop_back();
  EXPECT_EQ(Flood("Embed", 2.2), 1);
  EXPECT_EQ(Offer({.method = "Embed", .bytes = 1000, .under_way = true}, 2.2), "OK");
}

TEST_F(AdmissionTest, KeepsASecondLargeCallReadyIfBothWillBeInTime) {
  Teach("Embed", 0.7);
  EXPECT_EQ(Flood("Embed", 1.5), 1);
  EXPECT_EQ(Flood("Embed", 2), 1);
}

TEST_F(AdmissionTest, NeverRefusesALoneCallOrOneWithNoDeadline) {
  Teach("Embed", 10);
  EXPECT_EQ(Flood("Embed", 1), 1);
  EXPECT_EQ(Flood("Embed", kNoDeadline), 100);
}

TEST(AdmissionHeadersTest, RefusesBeforeTheBodyOnlyACallerOfLargeRequests) {
  Admission admission({.open_calls = 100, .queue_bytes = 1 << 30, .memory_bytes = 1 << 30});
  CallContext context = {.deadline = Clock::now() + std::chrono::seconds(100)};
  const Admission::Demand large = {.method = "Parse", .bytes = 1 << 20};
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(admission.Expect("Parse", context).value(), nullptr);
    const auto ticket = admission.Admit(large, context).value();
    *context.busy_seconds = 60;
    ticket->MarkSucceeded();
  }
  // One that is still arriving counts as work ahead.
  const auto arriving = admission.Expect("Parse", context).value();
  ASSERT_NE(arriving, nullptr);
  // A refused caller is heard again now and then, but not twice running.
  auto next = admission.Expect("Parse", context);
  if (next.ok()) next = admission.Expect("Parse", context);
  EXPECT_EQ(ReasonOf(next.status()), "OVERLOADED");
  EXPECT_TRUE(admission.Expect("Embed", context).ok());
  admission.Admit({.method = "Parse", .bytes = 10}, context).IgnoreError();
  EXPECT_EQ(admission.Expect("Parse", context).value(), nullptr);
}

TEST_F(AdmissionTest, AdmitsCheapCallsBehindCostlyOnes) {
  Teach("Embed", 10);
  Teach("Parse", 0.001);
  Flood("Embed", kNoDeadline);
  EXPECT_EQ(Flood("Parse", 1), 100);
}

}  // namespace
}  // namespace tercet
