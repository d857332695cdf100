#include "engine/scheduler/scheduler.h"

#include <algorithm>
#include <chrono>
#include <new>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

double Seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

absl::Status ReasonToDrop(const CallOptions& options, Clock::time_point now) {
  if (now >= options.deadline)
    return absl::DeadlineExceededError("the deadline passed while the call was queued");
  if (options.cancelled != nullptr && *options.cancelled)
    return absl::CancelledError("the call was cancelled");
  return absl::OkStatus();
}

}  // namespace

Scheduler::Scheduler(Options options, std::vector<std::unique_ptr<Workspace>> workspaces)
    : options_(std::move(options)), workspaces_(std::move(workspaces)) {
  for (const auto& workspace : workspaces_)
    has_gpu_ = has_gpu_ || !workspace->device().info().shares_host_memory;
  for (const auto& workspace : workspaces_)
    threads_.emplace_back([this, &workspace] { Work(*workspace); });
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Scheduler::Submit(std::string_view job, std::unique_ptr<Call> call, size_t bytes,
                       std::vector<Item> items) {
  if (items.empty()) return call->Complete(absl::OkStatus(), {});
  call->executions_.resize(items.size());
  bytes += items.size() * (sizeof(Item) + sizeof(Execution));
  std::unique_lock lock(mutex_);
  size_t& held = bytes_by_job_.try_emplace(std::string(job)).first->second;
  // An empty queue takes any call, or a large one could never run.
  if (held > 0 && held + bytes > options_.max_queue_bytes) {
    const absl::Status full = absl::UnavailableError(
        Cat("the ", job, " queue is full: it holds ", held, " bytes, and --max-queue-bytes is ",
            options_.max_queue_bytes, "; try again in a second"));
    lock.unlock();
    return call->Complete(full, {});
  }
  held += bytes;
  ++open_calls_;
  call->bytes_ = bytes;
  call->queued_bytes_ = &held;
  call->unfinished_ = items.size();
  Call* const shared = call.release();  // Its items own it together, until Settle.
  for (uint32_t i = 0; i < items.size(); ++i) Enqueue({items[i].lane, items[i].cost, shared, i});
  lock.unlock();
  changed_.notify_all();
}

std::vector<Scheduler::QueueStatus> Scheduler::Queues() const {
  const std::lock_guard lock(mutex_);
  std::vector<QueueStatus> queues;
  queues.reserve(queues_.size());
  for (const Queue& queue : queues_)
    queues.push_back({std::string(queue.lane->traits().operation), queue.items});
  return queues;
}

void Scheduler::Enqueue(const Item& item) {
  auto queue = std::ranges::find(queues_, item.lane, &Queue::lane);
  if (queue == queues_.end()) queue = queues_.insert(queues_.begin(), Queue{item.lane, {}, {}});
  std::deque<Item>& waiting = queue->waiting[item.call];
  if (waiting.empty()) queue->turns.push_back(item.call);
  waiting.push_back(item);
  queue->cost += item.cost;
  ++queue->items;
}

bool Scheduler::Serves(const DeviceInfo& device, const Lane& lane) const {
  return device.shares_host_memory ? !lane.traits().on_device || !has_gpu_
                                   : lane.traits().on_device;
}

Scheduler::Batch Scheduler::TakeBatch(const DeviceInfo& device, Calls& ended) {
  const auto queue = std::ranges::find_if(
      queues_, [&](const Queue& q) { return q.items > 0 && Serves(device, *q.lane); });
  if (queue == queues_.end()) return {};
  queues_.splice(queues_.end(), queues_, queue);
  uint64_t budget = queue->lane->Budget(device);
  // Leave each idle core its share, so that a lone call spreads over the pool.
  if (device.shares_host_memory)
    budget = std::min(budget, (queue->cost + idle_cpu_workers_) / (idle_cpu_workers_ + 1));

  Batch batch = {queue->lane, {}};
  const Clock::time_point now = Clock::now();
  for (uint64_t cost = 0; !queue->turns.empty();) {
    Call& call = *queue->turns.front();
    const auto waiting = queue->waiting.find(&call);
    const Item item = waiting->second.front();
    const absl::Status drop = call.status_.ok() ? ReasonToDrop(call.options_, now) : call.status_;
    if (drop.ok() && cost > 0 && cost + item.cost > budget) break;
    waiting->second.pop_front();
    queue->turns.pop_front();
    waiting->second.empty() ? void(queue->waiting.erase(waiting)) : queue->turns.push_back(&call);
    queue->cost -= item.cost;
    --queue->items;
    if (drop.ok()) {
      cost += item.cost;
      batch.items.push_back(item);
    } else {
      Settle(call, drop, ended);
    }
  }
  return batch;
}

void Scheduler::Settle(Call& call, const absl::Status& status, Calls& ended) {
  call.status_.Update(status);
  if (--call.unfinished_ > 0) return;
  *call.queued_bytes_ -= call.bytes_;
  --open_calls_;
  ended.emplace_back(&call);
}

absl::Status Scheduler::RunBatch(Batch& batch, Workspace& workspace) {
  const Clock::time_point start = Clock::now();
  try {
    RETURN_IF_ERROR(batch.lane->Run(batch.items, workspace));
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server ran out of memory");
  }
  const DeviceInfo& device = workspace.device().info();
  const Lane::Traits& traits = batch.lane->traits();
  Execution execution = {
      .device = device.id,
      .implementation = ImplementationOn(device, traits.mock),
      .precision = traits.precision,
      .batch_size = static_cast<int>(batch.items.size()),
      .compute_seconds = Seconds(Clock::now() - start),
      .fallback_reason =
          traits.on_device && !has_gpu_ ? options_.fallback_reason : std::string_view(),
  };
  if (options_.on_batch) options_.on_batch(traits.operation, execution);
  for (const Item& item : batch.items) {
    execution.queue_seconds = Seconds(start - item.call->arrival_);
    item.call->executions_[item.index] = execution;
  }
  return absl::OkStatus();
}

void Scheduler::Work(Workspace& workspace) {
  const DeviceInfo& device = workspace.device().info();
  const int cpu = device.shares_host_memory ? 1 : 0;
  Calls ended;
  std::unique_lock lock(mutex_);
  while (!stopping_ || open_calls_ > 0) {
    Batch batch = TakeBatch(device, ended);
    if (batch.lane == nullptr) {
      idle_cpu_workers_ += cpu;
      changed_.wait(lock);
      idle_cpu_workers_ -= cpu;
      continue;
    }
    const auto complete_ended = [&] {
      for (const auto& call : ended) call->Complete(call->status_, call->executions_);
      ended.clear();
    };
    lock.unlock();
    complete_ended();
    const absl::Status status = batch.items.empty() ? absl::OkStatus() : RunBatch(batch, workspace);
    lock.lock();
    bool passed_on = false;
    for (const Item& item : batch.items) {
      if (status.ok() && item.lane != batch.lane) {
        Enqueue(item);
        passed_on = true;
      } else {
        Settle(*item.call, status, ended);
      }
    }
    if (passed_on || stopping_) changed_.notify_all();
    lock.unlock();
    complete_ended();
    lock.lock();
  }
}

}  // namespace tercet
