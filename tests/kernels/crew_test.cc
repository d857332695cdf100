#include "kernels/cpu/crew.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <new>
#include <thread>
#include <utility>
#include <vector>

namespace tercet::cpu {
namespace {

class CrewTest : public testing::Test {
 protected:
  CrewTest() {
    for (std::jthread& helper : helpers_) {
      helper = std::jthread([this](const std::stop_token& stop) {
        bool first = true;
        crew_.Help([&] {
          if (std::exchange(first, false)) joined_.count_down();
          return !stop.stop_requested();
        });
      });
    }
    joined_.wait();
  }

  Crew crew_;
  std::latch joined_{2};
  std::jthread helpers_[2];
};

TEST_F(CrewTest, EachIndexIsVisitedOnce) {
  for (size_t round = 0; round < 2000; ++round) {
    std::vector<int> visits(round % 40);
    crew_.Share(visits.size(), 1 + round % 3, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) ++visits[i];
    });
    ASSERT_EQ(std::ranges::count(visits, 1), visits.size());
  }
}

TEST_F(CrewTest, PartsRunAtOnceAndRunningOutOfMemoryReachesTheOwner) {
  std::latch all(3);
  const auto part = [&](size_t /*begin*/, size_t /*end*/) {
    all.arrive_and_wait();
    throw std::bad_alloc();
  };
  EXPECT_THROW(crew_.Share(3, 1, part), std::bad_alloc);
}

}  // namespace

}  // namespace tercet::cpu
