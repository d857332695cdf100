#include "engine/runtime/forecast.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

namespace tercet {
namespace {

class ForecastTest : public testing::Test {
 protected:
  void Teach(const char* method, double seconds) {
    const auto ticket = forecast_.Admit(method, "", 1000, INFINITY).value();
    ticket->busy_seconds = seconds;
    ticket->succeeded = true;
  }

  // How many of 100 calls it admits. They stay open.
  int Flood(const char* method, double seconds_left) {
    int admitted = 0;
    for (int i = 0; i < 100; ++i) {
      auto ticket = forecast_.Admit(method, "", 1000, seconds_left);
      if (!ticket.ok()) continue;
      open_.push_back(*std::move(ticket));
      ++admitted;
    }
    return admitted;
  }

  Forecast forecast_;
  std::vector<std::unique_ptr<Forecast::Ticket>> open_;
};

TEST_F(ForecastTest, AdmitsWhatFitsHalfOfTheDeadline) {
  Teach("Embed", 0.125);
  EXPECT_EQ(Flood("Embed", 2), 8);
  open_.pop_back();
  EXPECT_EQ(Flood("Embed", 2), 1);
}

TEST_F(ForecastTest, KeepsASecondLargeCallReadyIfBothWillBeInTime) {
  Teach("Embed", 0.7);
  EXPECT_EQ(Flood("Embed", 1.5), 1);
  EXPECT_EQ(Flood("Embed", 2), 1);
}

TEST_F(ForecastTest, NeverRefusesALoneCallOrOneWithNoDeadline) {
  Teach("Embed", 10);
  EXPECT_EQ(Flood("Embed", 1), 1);
  EXPECT_EQ(Flood("Embed", INFINITY), 100);
}

TEST_F(ForecastTest, AdmitsCheapCallsBehindCostlyOnes) {
  Teach("Embed", 10);
  Teach("Parse", 0.001);
  Flood("Embed", INFINITY);
  EXPECT_EQ(Flood("Parse", 1), 100);
}

}  // namespace
}  // namespace tercet
