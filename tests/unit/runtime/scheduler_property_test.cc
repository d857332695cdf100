// Seeded runs of the scheduler on a fake clock, which only the lanes move.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "engine/runtime/scheduler.h"
#include "kernels/backends.h"
#include "tests/unit/runtime/run_call.h"

namespace tercet {
namespace {

using Ticks = Clock::duration;
using Outcome = absl::StatusOr<std::vector<Result<int>>>;

// What a call was given, and what became of it.
struct Record {
  int id = 0;
  std::vector<uint64_t> costs;
  Clock::time_point deadline = Clock::time_point::max();
  std::shared_ptr<std::atomic<bool>> cancelled = std::make_shared<std::atomic<bool>>(false);
  bool poisoned = false;  // A batch that holds it fails.
  std::atomic<bool> met_poison = false;
  std::atomic<double> busy_seconds = 0;
  std::atomic<int> runs = 0;
  std::atomic<int> completions = 0;
  Clock::time_point end;
  Outcome outcome;
};

class RecordedCall : public ItemCall<int> {
 public:
  RecordedCall(Record* given, const CallContext& context)
      : ItemCall(given->costs.size(), context), record(*given) {}

  Record& record;
};

// Each unit of cost takes a tick. An item's value is its call's id and its index.
class TickingLane : public Lane {
 public:
  TickingLane(uint64_t budget, std::atomic<int64_t>& ticks, bool alone)
      : Lane({.operation = "test", .interactive_cost = 4}),
        budget_(budget),
        ticks_(ticks),
        alone_(alone) {}

  uint64_t Budget(const DeviceInfo& /*device*/) const override { return budget_; }

  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    uint64_t cost = 0;
    bool poisoned = false;
    for (const Item& item : batch) {
      auto& call = static_cast<RecordedCall&>(*item.call);
      EXPECT_EQ(call.record.completions, 0) << "an item ran after its call had ended";
      // Another worker may move the clock once a batch is formed.
      if (alone_) {
        EXPECT_LT(Ticks(ticks_), call.record.deadline.time_since_epoch());
      }
      call.results[item.index].value += call.record.id * 1000 + static_cast<int>(item.index);
      ++call.record.runs;
      cost += item.cost;
      poisoned = poisoned || call.record.poisoned;
    }
    EXPECT_TRUE(cost <= budget_ || batch.size() == 1);
    ticks_ += static_cast<int64_t>(cost);
    if (meanwhile) meanwhile();
    workspace.Yield();
    if (!poisoned) return absl::OkStatus();
    for (const Item& item : batch) static_cast<RecordedCall&>(*item.call).record.met_poison = true;
    return absl::InternalError("poisoned");
  }

  std::function<void()> meanwhile;

 private:
  const uint64_t budget_;
  std::atomic<int64_t>& ticks_;
  const bool alone_;
};

// Calls arrive, and are cancelled, in the midst of batches. So with one worker, a seed fixes the
// whole run.
class Simulation {
 public:
  Simulation(uint32_t seed, int workers, bool hostile) : random_(seed), hostile_(hostile) {
    for (int i = 0; i < 3; ++i)
      lanes_.emplace_back(1 + Below(60), ticks_, workers == 1).meanwhile = [this] { Stir(); };
    std::vector<std::unique_ptr<Workspace>> workspaces(workers);
    for (auto& workspace : workspaces) workspace = Workspace::Create(*device_).value();
    Scheduler::Options options = {.now = [this] { return Now(); }};
    Scheduler scheduler(std::move(options), std::move(workspaces));
    scheduler_ = &scheduler;
    const std::lock_guard lock(mutex_);
    Submit(false);
  }  // The scheduler finishes its work as it ends.

  const std::deque<Record>& records() const { return records_; }
  int64_t ticks() const { return ticks_; }

 private:
  static constexpr size_t kCalls = 200;

  Clock::time_point Now() const { return Clock::time_point(Ticks(ticks_)); }
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  void Stir() {
    const std::lock_guard lock(mutex_);
    if (records_.size() >= kCalls) return;
    if (hostile_ && Below(4) == 0) *records_[Below(records_.size())].cancelled = true;
    for (uint64_t count = 1 + Below(2); count > 0; --count) Submit(hostile_);
  }

  void Submit(bool hostile) {
    Record& record = records_.emplace_back();
    record.id = static_cast<int>(records_.size());
    record.costs.resize(1 + Below(Below(3) == 0 ? 40 : 3));
    TickingLane& lane = lanes_[Below(lanes_.size())];
    std::vector<Item> items;
    items.reserve(record.costs.size());
    for (uint64_t& cost : record.costs) items.push_back({&lane, cost = 1 + Below(20)});
    if (hostile && Below(3) == 0) record.deadline = Now() + Ticks(Below(2000));
    record.poisoned = hostile && Below(40) == 0;
    const CallContext context = {.deadline = record.deadline,
                                 .cancelled = record.cancelled,
                                 .priority = static_cast<Priority>(Below(3)),
                                 .stream = Below(4) == 0 ? &lane : nullptr,
                                 .busy_seconds = &record.busy_seconds};
    const auto done = [this, &record](Outcome outcome) {
      record.end = Now();
      record.outcome = std::move(outcome);
      ++record.completions;
    };
    Spawn(RunCall<RecordedCall>(*scheduler_, &record, context, std::move(items)), done);
  }

  std::mutex mutex_;
  std::mt19937 random_;
  const bool hostile_;
  std::atomic<int64_t> ticks_ = 0;
  const std::unique_ptr<Device> device_ = NewCpuDevice();
  std::deque<TickingLane> lanes_;
  std::deque<Record> records_;
  Scheduler* scheduler_ = nullptr;
};

void ExpectAReasonForItsEnd(const Record& record) {
  using enum absl::StatusCode;
  ASSERT_EQ(record.completions, 1);
  switch (record.outcome.status().code()) {
    case kDeadlineExceeded: EXPECT_GE(record.end, record.deadline); return;
    case kCancelled: EXPECT_TRUE(*record.cancelled); return;
    case kInternal: EXPECT_TRUE(record.met_poison); return;
    default: ASSERT_EQ(record.outcome.status(), absl::OkStatus());
  }
  EXPECT_FALSE(record.met_poison);
  ASSERT_EQ(record.outcome->size(), record.costs.size());
  for (int i = 0; const Result<int>& result : *record.outcome)
    EXPECT_EQ(result.value, record.id * 1000 + i++);
}

TEST(SchedulerProperty, EachCallEndsOnceWithItsOwnResultsOrATrueReason) {
  std::map<absl::StatusCode, int> ends;
  for (uint32_t seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Simulation run(seed, 1 + static_cast<int>(seed % 3), true);
    for (const Record& record : run.records()) {
      ExpectAReasonForItsEnd(record);
      ++ends[record.outcome.status().code()];
    }
  }
  EXPECT_EQ(ends.size(), 4) << "some way to end was never tried";
}

TEST(SchedulerProperty, WithNoFaultAllCallsSucceedAndAreChargedForTheirOwnTime) {
  for (uint32_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Simulation run(seed, 1, false);
    EXPECT_GE(run.records().size(), 200);
    int64_t total = 0;
    for (const Record& record : run.records()) {
      ExpectAReasonForItsEnd(record);
      EXPECT_TRUE(record.outcome.ok());
      const Ticks own(std::reduce(record.costs.begin(), record.costs.end()));
      EXPECT_NEAR(record.busy_seconds / std::chrono::duration<double>(own).count(), 1, 1e-9);
      total += own.count();
    }
    EXPECT_EQ(run.ticks(), total);
  }
}

}  // namespace
}  // namespace tercet
