#include "client/cli/verify/side.h"

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "base/cgroup.h"
#include "base/json_writer.h"
#include "base/status.h"

namespace tercet::cli {
namespace {

// The cases that one process gets at a time. It is fixed, so that --jobs changes nothing.
constexpr size_t kChunk = 128;
constexpr int kMaxDefaultJobs = 8;

// Writing to a process that has ended must be an error, and not our own end.
template <typename Work>
std::jthread Spawn(Work work) {
  return std::jthread([work] {
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    work();
  });
}

}  // namespace

class Side::Batch {
 public:
  Batch(Side& side, std::string_view function, std::span<const std::string_view> cases,
        const Enough& enough, bool singly)
      : side_(side),
        function_(JsonString(function)),
        cases_(cases),
        enough_(enough),
        first_id_(std::exchange(side.next_id_, side.next_id_ + std::ssize(cases))),
        chunk_(singly ? 1 : kChunk),
        outcomes_(cases.size()),
        final_(cases.size()) {}

  absl::StatusOr<std::vector<Outcome>> Run() && {
    {
      std::vector<std::jthread> threads;
      for (size_t i = 0; i < side_.workers_.size() && i * kChunk < cases_.size(); ++i)
        threads.push_back(Spawn([this, i] { Work(side_.workers_[i]); }));
    }
    RETURN_IF_ERROR(status_);
    return std::move(prefix_);
  }

 private:
  using Fault = std::optional<Outcome>;

  void Work(Worker& worker) {
    for (size_t begin = 0; !cancelled_ && (begin = next_.fetch_add(chunk_)) < cases_.size();) {
      const absl::Status status = RunChunk(worker, begin, std::min(begin + chunk_, cases_.size()));
      const std::lock_guard lock(side_.mutex_);
      if (!status.ok() && !cancelled_.exchange(true)) status_ = status;
    }
  }

  Request RequestOf(size_t i) {
    return {first_id_ + static_cast<int64_t>(i), cases_[i], &outcomes_[i]};
  }
  std::string KeyOf(size_t i) const { return Cat(function_, cases_[i]); }

  absl::Status RunChunk(Worker& worker, size_t begin, size_t end) {
    for (size_t done = begin; done < end && !cancelled_;) {
      const std::vector<Request> open = Open(done, end);
      const bool alone = open.size() == 1 && worker.fresh();
      ASSIGN_OR_RETURN(Fault fault,
                       open.empty() ? Fault() : worker.Exchange(function_, open, cancelled_));
      if (fault && !cancelled_) RETURN_IF_ERROR(Pin(worker, *std::move(fault), open, alone));
      const size_t from = done;
      while (done < end && outcomes_[done]) ++done;
      for (size_t i = from; i < done && !side_.program_.is_reference; ++i)
        RETURN_IF_ERROR(PinStray(worker, from, i));
      Publish(from, done);
    }
    return absl::OkStatus();
  }

  // Those that have no outcome yet, and no known fault.
  std::vector<Request> Open(size_t begin, size_t end) {
    const std::lock_guard lock(side_.mutex_);
    std::vector<Request> open;
    for (size_t i = begin; i < end; ++i) {
      const auto known = side_.faults_.empty() ? side_.faults_.end() : side_.faults_.find(KeyOf(i));
      if (known != side_.faults_.end()) outcomes_[i] = known->second;
      if (!outcomes_[i]) open.push_back(RequestOf(i));
    }
    return open;
  }

  // The first case without a reply is only a suspect, since a port may hold replies in a buffer.
  absl::Status Pin(Worker& worker, Outcome fault, std::vector<Request> suspects, bool alone) {
    const bool certain = alone || side_.program_.is_reference ||
                         (suspects.size() == 1 && fault.kind == Outcome::kHang);
    std::erase_if(suspects, [](const Request& request) { return request.outcome->has_value(); });
    if (fault.kind == Outcome::kHang && side_.program_.start_seconds < 0)
      RETURN_IF_ERROR(side_.Probe(worker).status());
    if (certain) {
      Blame(suspects[0], std::move(fault));
      return absl::OkStatus();
    }
    const Request* culprit = suspects.data();
    for (const Request& suspect : suspects) {
      const bool fresh = worker.fresh();
      ASSIGN_OR_RETURN(Fault again, worker.Exchange(function_, {&suspect, 1}, cancelled_));
      if (!again) continue;
      if (!fresh && again->kind != Outcome::kHang) {
        fault = *again;
        ASSIGN_OR_RETURN(again, worker.Exchange(function_, {&suspect, 1}, cancelled_));
      }
      if (again) {
        Blame(suspect, *std::move(again));
        return absl::OkStatus();
      }
      culprit = &suspect;
      break;
    }
    // A pause that does not come again was the machine's. A leak or a corruption is the port's.
    fault.text += " (only after other cases)";
    if (fault.kind != Outcome::kHang) *culprit->outcome = std::move(fault);
    return absl::OkStatus();
  }

  void Blame(const Request& request, Outcome fault) {
    const std::lock_guard lock(side_.mutex_);
    if (!cancelled_)
      *request.outcome = side_.faults_[KeyOf(request.id - first_id_)] = std::move(fault);
  }

  // Output before a reply may also be the last case's, or a banner. Between two replies to one
  // case, it can only be that case's.
  absl::Status PinStray(Worker& worker, size_t first, size_t at) {
    Fault& outcome = outcomes_[at];
    if (!outcome || !outcome->answered() || outcome->stray.empty()) return absl::OkStatus();
    const std::string seen = std::exchange(outcome->stray, "");
    for (const size_t i : {at, at - (at > first ? 1 : 0)}) {
      Fault repeat;
      const Request request = {RequestOf(i).id, cases_[i], &repeat};
      for (int turn = 0; turn < 2 && outcomes_[i].value_or(Outcome{Outcome::kCrash}).answered();
           ++turn) {
        repeat.reset();
        RETURN_IF_ERROR(worker.Exchange(function_, {&request, 1}, cancelled_).status());
      }
      Fault& owner = outcomes_[i];
      if (!owner || !repeat || repeat->stray.empty()) continue;
      owner->stray = repeat->stray;
      return absl::OkStatus();
    }
    const std::lock_guard lock(side_.mutex_);
    if (side_.unpinned_output_.empty()) side_.unpinned_output_ = seen;
    return absl::OkStatus();
  }

  void Publish(size_t begin, size_t end) {
    const std::lock_guard lock(side_.mutex_);
    for (size_t i = begin; i < end; ++i) final_[i] = true;
    for (size_t i = prefix_.size(); !cancelled_ && i < cases_.size() && final_[i]; ++i) {
      const Outcome& outcome = prefix_.emplace_back(std::move(outcomes_[i]).value_or(Outcome()));
      side_.has_answered_ = side_.has_answered_ || outcome.answered();
      if (enough_(cases_[i], outcome)) cancelled_ = true;
    }
  }

  Side& side_;
  const std::string function_;
  const std::span<const std::string_view> cases_;
  const Enough& enough_;
  const int64_t first_id_;
  const size_t chunk_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::optional<Outcome>>
      outcomes_;  // Each is its chunk's worker's, until it is final.
  // The rest is guarded by the side's mutex.
  std::vector<bool> final_;
  std::vector<Outcome> prefix_;
  absl::Status status_;
};

Side::Side(std::vector<std::string> words, std::string greeting, bool is_reference,
           RunLimits limits)
    : program_{std::move(words), std::move(greeting), is_reference, limits} {
  for (int i = limits.jobs > 0 ? limits.jobs : std::min(UsableCores(), kMaxDefaultJobs); i > 0; --i)
    workers_.emplace_back(program_);
}

absl::StatusOr<std::vector<Outcome>> Side::Run(std::string_view function,
                                               std::span<const std::string_view> cases,
                                               const Enough& enough, bool singly) {
  return Annotate(Batch(*this, function, cases, enough, singly).Run(),
                  program_.is_reference ? "the reference" : "the port");
}

absl::StatusOr<Outcome> Side::Probe() {
  absl::StatusOr<Outcome> outcome;
  Spawn([&] { outcome = Probe(workers_[0]); }).join();
  has_answered_ = has_answered_ || (outcome.ok() && outcome->answered());
  return outcome;
}

absl::StatusOr<Outcome> Side::Probe(Worker& worker) {
  std::optional<Outcome> outcome;
  const Request request = {0, "[]", &outcome};
  ASSIGN_OR_RETURN(const std::optional<Outcome> fault,
                   worker.Exchange(R"("")", {&request, 1}, false));
  if (!fault) return outcome.value_or(Outcome());
  if (fault->kind != Outcome::kHang) {
    if (program_.start_seconds < 0) program_.start_seconds = 1;
    return *fault;
  }
  return absl::DeadlineExceededError(
      Cat("it answers nothing", fault->stray.empty() ? "" : Cat(" but ", JsonString(fault->stray)),
          ". It must write a reply and a newline, and flush them, after each line that it reads. "
          "If it is slow to start, raise --case-timeout"));
}

}  // namespace tercet::cli
