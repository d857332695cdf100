#include "kernels/cpu/helper_threads.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <new>
#include <thread>
#include <utility>
#include <vector>

namespace tercet::cpu {
namespace {

class HelperThreadsTest : public testing::Test {
 protected:
  HelperThreadsTest() {
    for (std::jthread& helper : helpers_) {
      helper = std::jthread([this](const std::stop_token& stop) {
        bool first = true;
        shared_.Help([&] {
          if (std::exchange(first, false)) joined_.count_down();
          return !stop.stop_requested();
        });
      });
    }
    joined_.wait();
  }

  HelperThreads shared_;
  std::latch joined_{2};
  std::jthread helpers_[2];
};

TEST_F(HelperThreadsTest, EachIndexIsVisitedOnce) {
  for (size_t round = 0; round < 2000; ++round) {
    std::vector<int> visits(round % 40);
    shared_.ParallelFor(visits.size(), 1 + round % 3, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) ++visits[i];
    });
    ASSERT_EQ(std::ranges::count(visits, 1), visits.size());
  }
}

TEST_F(HelperThreadsTest, PartsRunAtOnceAndRunningOutOfMemoryReachesTheOwner) {
  std::latch all(3);
  const auto part = [&](size_t /*begin*/, size_t /*end*/) {
    all.arrive_and_wait();
    throw std::bad_alloc();
  };
  EXPECT_THROW(shared_.ParallelFor(3, 1, part), std::bad_alloc);
}

}  // namespace

}  // namespace tercet::cpu
