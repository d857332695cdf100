#include "client/lib/port/process/process_pool.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <optional>
#include <thread>
#include <utility>

#include "base/cgroup.h"
#include "base/json_writer.h"
#include "base/status.h"

namespace tercet::port {
namespace {

// How many cases a process gets at a time. It is fixed, so that results do not depend on the number
// of processes.
constexpr size_t kChunkCases = 128;
constexpr int kMaxDefaultJobs = 8;

// Blocks SIGPIPE in the new thread, so that writing to a dead process fails with EPIPE.
template <typename Work>
std::jthread StartThread(Work work) {
  return std::jthread([work] {
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    work();
  });
}

}  // namespace

// One call of Run. Each worker has a thread, which takes chunks of cases in turn.
class ProcessPool::Batch {
 public:
  Batch(ProcessPool& pool, std::string_view function, std::span<const std::string_view> cases,
        const StopCondition& stop, bool one_at_a_time)
      : pool_(pool),
        function_(JsonString(function)),
        cases_(cases),
        stop_(stop),
        first_id_(std::exchange(pool.next_id_, pool.next_id_ + std::ssize(cases))),
        chunk_(one_at_a_time ? 1 : kChunkCases),
        outcomes_(cases.size()),
        final_(cases.size()) {}

  absl::StatusOr<std::vector<Outcome>> Run() && {
    {
      std::vector<std::jthread> threads;
      for (size_t i = 0; i < pool_.workers_.size() && i * kChunkCases < cases_.size(); ++i)
        threads.push_back(StartThread([this, i] { Work(pool_.workers_[i]); }));
    }
    RETURN_IF_ERROR(status_);
    return std::move(published_);
  }

 private:
  using Fault = std::optional<Outcome>;

  void Work(Worker& worker) {
    for (size_t begin = 0; !cancelled_ && (begin = next_.fetch_add(chunk_)) < cases_.size();) {
      const absl::Status status = RunChunk(worker, begin, std::min(begin + chunk_, cases_.size()));
      const std::lock_guard lock(pool_.mutex_);
      if (!status.ok() && !cancelled_.exchange(true)) status_ = status;
    }
  }

  Request RequestOf(size_t i) {
    return {first_id_ + static_cast<int64_t>(i), cases_[i], &outcomes_[i]};
  }
  std::string KeyOf(size_t i) const { return Cat(function_, cases_[i]); }

  absl::Status RunChunk(Worker& worker, size_t begin, size_t end) {
    for (size_t done = begin; done < end && !cancelled_;) {
      const std::vector<Request> pending = PendingRequests(done, end);
      const bool alone = pending.size() == 1 && worker.fresh();
      ASSIGN_OR_RETURN(Fault fault,
                       pending.empty() ? Fault() : worker.Exchange(function_, pending, cancelled_));
      if (fault && !cancelled_)
        RETURN_IF_ERROR(AttributeFault(worker, *std::move(fault), pending, alone));
      const size_t from = done;
      while (done < end && outcomes_[done]) ++done;
      for (size_t i = from; i < done && !pool_.program_.is_reference; ++i)
        RETURN_IF_ERROR(AttributeOutput(worker, from, i));
      Publish(from, done);
    }
    return absl::OkStatus();
  }

  // Gives each case that is a known fault its outcome. Returns the cases that still have none.
  std::vector<Request> PendingRequests(size_t begin, size_t end) {
    const std::lock_guard lock(pool_.mutex_);
    std::vector<Request> pending;
    for (size_t i = begin; i < end; ++i) {
      const auto known = pool_.known_faults_.empty() ? pool_.known_faults_.end()
                                                     : pool_.known_faults_.find(KeyOf(i));
      if (known != pool_.known_faults_.end()) outcomes_[i] = known->second;
      if (!outcomes_[i]) pending.push_back(RequestOf(i));
    }
    return pending;
  }

  // Finds which of `suspects` crashed or hung the process, and gives that case the fault. It need
  // not be the first unanswered one, since a port may hold replies in a buffer, so they are run
  // again one by one. `alone` means that a new process was sent just one case.
  absl::Status AttributeFault(Worker& worker, Outcome fault, std::vector<Request> suspects,
                              bool alone) {
    const bool certain = alone || pool_.program_.is_reference ||
                         (suspects.size() == 1 && fault.kind == Outcome::kHang);
    std::erase_if(suspects, [](const Request& request) { return request.outcome->has_value(); });
    if (fault.kind == Outcome::kHang && pool_.program_.start_seconds < 0)
      RETURN_IF_ERROR(pool_.Probe(worker).status());
    if (certain) {
      RecordFault(suspects[0], std::move(fault));
      return absl::OkStatus();
    }
    const Request* culprit = suspects.data();
    for (const Request& suspect : suspects) {
      const bool fresh = worker.fresh();
      ASSIGN_OR_RETURN(Fault again, worker.Exchange(function_, {&suspect, 1}, cancelled_));
      if (!again) continue;
      // Earlier cases may have damaged that process, so a crash is confirmed in a new one.
      if (!fresh && again->kind != Outcome::kHang) {
        fault = *again;
        ASSIGN_OR_RETURN(again, worker.Exchange(function_, {&suspect, 1}, cancelled_));
      }
      if (again) {
        RecordFault(suspect, *std::move(again));
        return absl::OkStatus();
      }
      culprit = &suspect;
      break;
    }
    // No case fails by itself, but the port may leak, corrupt memory or deadlock over many cases.
    // Only the first hang of this kind is put down to a busy machine, and ignored.
    fault.text += kAfterOtherCases;
    const std::lock_guard lock(pool_.mutex_);
    if (fault.kind != Outcome::kHang || std::exchange(pool_.had_unexplained_hang_, true))
      *culprit->outcome = std::move(fault);
    return absl::OkStatus();
  }

  void RecordFault(const Request& request, Outcome fault) {
    const std::lock_guard lock(pool_.mutex_);
    if (!cancelled_)
      *request.outcome = pool_.known_faults_[KeyOf(request.id - first_id_)] = std::move(fault);
  }

  // Text that was printed before the reply to case `at` may come from that case, from the one
  // before it, or from the program's start. So each of the two cases is run twice in a row: text
  // between its two replies can only be its own. `first` is the earliest case that may be changed.
  absl::Status AttributeOutput(Worker& worker, size_t first, size_t at) {
    Fault& outcome = outcomes_[at];
    if (!outcome || !outcome->answered() || outcome->printed.empty()) return absl::OkStatus();
    const std::string seen = std::exchange(outcome->printed, "");
    for (const size_t i : {at, at - (at > first ? 1 : 0)}) {
      Fault repeat;
      const Request request = {RequestOf(i).id, cases_[i], &repeat};
      for (int turn = 0; turn < 2 && outcomes_[i].value_or(Outcome{Outcome::kCrash}).answered();
           ++turn) {
        repeat.reset();
        RETURN_IF_ERROR(worker.Exchange(function_, {&request, 1}, cancelled_).status());
      }
      Fault& owner = outcomes_[i];
      if (!owner || !repeat || repeat->printed.empty()) continue;
      owner->printed = repeat->printed;
      return absl::OkStatus();
    }
    const std::lock_guard lock(pool_.mutex_);
    if (pool_.unattributed_output_.empty()) pool_.unattributed_output_ = seen;
    return absl::OkStatus();
  }

  // Marks these outcomes as final, and hands on those that have only final ones before them. So the
  // stop condition sees the cases in order, whichever process finishes first.
  void Publish(size_t begin, size_t end) {
    const std::lock_guard lock(pool_.mutex_);
    for (size_t i = begin; i < end; ++i) final_[i] = true;
    for (size_t i = published_.size(); !cancelled_ && i < cases_.size() && final_[i]; ++i) {
      const Outcome& outcome = published_.emplace_back(std::move(outcomes_[i]).value_or(Outcome()));
      pool_.has_answered_ =
          pool_.has_answered_ || outcome.answered() || outcome.kind == Outcome::kPanic;
      if (stop_(cases_[i], outcome)) cancelled_ = true;
    }
  }

  ProcessPool& pool_;
  const std::string function_;
  const std::span<const std::string_view> cases_;
  const StopCondition& stop_;
  const int64_t first_id_;
  const size_t chunk_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> cancelled_ = false;
  // Until an outcome is final, only the thread that runs its chunk touches it.
  std::vector<std::optional<Outcome>> outcomes_;
  // The pool's mutex guards the rest.
  std::vector<bool> final_;
  std::vector<Outcome> published_;  // The outcomes that the stop condition has seen.
  absl::Status status_;
};

ProcessPool::ProcessPool(std::vector<std::string> command, std::string preamble, bool is_reference,
                         RunLimits limits)
    : program_{std::move(command), std::move(preamble), is_reference, limits} {
  for (int i = limits.jobs > 0 ? limits.jobs : std::min(UsableCores(), kMaxDefaultJobs); i > 0; --i)
    workers_.emplace_back(program_);
}

absl::StatusOr<std::vector<Outcome>> ProcessPool::Run(std::string_view function,
                                                      std::span<const std::string_view> cases,
                                                      const StopCondition& stop,
                                                      bool one_at_a_time) {
  return Annotate(Batch(*this, function, cases, stop, one_at_a_time).Run(),
                  program_.is_reference ? "the reference" : "the port");
}

absl::StatusOr<Outcome> ProcessPool::Probe() {
  absl::StatusOr<Outcome> outcome;
  StartThread([&] { outcome = Probe(workers_[0]); }).join();
  has_answered_ = has_answered_ || (outcome.ok() && outcome->answered());
  return outcome;
}

absl::StatusOr<Outcome> ProcessPool::Probe(Worker& worker) {
  std::optional<Outcome> outcome;
  const Request request = {0, "[]", &outcome};
  ASSIGN_OR_RETURN(const std::optional<Outcome> fault,
                   worker.Exchange(R"("")", {&request, 1}, false));
  if (!fault) return outcome.value_or(Outcome());
  if (fault->kind != Outcome::kHang) {
    // It crashes on this call, so it does start, though we cannot time its first reply.
    if (program_.start_seconds < 0) program_.start_seconds = 1;
    return *fault;
  }
  return absl::DeadlineExceededError(Cat(
      "it answers nothing", fault->printed.empty() ? "" : Cat(" but ", JsonString(fault->printed)),
      ". It must write a reply and a newline, and flush them, after each line that it reads. "
      "If it is slow to start, raise --case-timeout"));
}

}  // namespace tercet::port
