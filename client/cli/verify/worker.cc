#include "client/cli/verify/worker.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"

namespace tercet::cli {
namespace {

constexpr size_t kMaxLineBytes = 64 << 20;
constexpr size_t kStrayBytes = 300;
constexpr size_t kErrorBytes = 600;
constexpr int kTickMilliseconds = 25;

// For a program whose start has not been timed yet.
double StartAllowance(const Program& program) {
  return std::max(program.is_reference ? 60.0 : 10.0, 5 * program.limits.case_seconds);
}

}  // namespace

absl::StatusOr<std::optional<Outcome>> Worker::Exchange(std::string_view function,
                                                        std::span<const Request> requests,
                                                        const std::atomic<bool>& cancelled) {
  std::string input;
  progress_ = Clock::now();
  if (fresh()) {
    ASSIGN_OR_RETURN(process_, Process::Start(program_.words));
    input = program_.greeting;
    has_answered_ = false;
    line_.clear();
    stray_.clear();
  }
  errors_.clear();
  for (const Request& request : requests) AppendRequest(request.id, function, request.args, input);
  std::string_view unsent = input;
  bool errors_open = true;
  for (unanswered_ = requests.size(); unanswered_ > 0;) {
    if (const ssize_t sent =
            unsent.empty() ? 0 : write(process_->input(), unsent.data(), unsent.size());
        sent >= 0) {
      unsent.remove_prefix(sent);
    } else if (errno == EPIPE) {
      unsent = {};  // What it has already answered still counts.
    }
    pollfd waits[] = {{process_->output(), POLLIN, 0},
                      {errors_open ? process_->errors() : -1, POLLIN, 0},
                      {unsent.empty() ? -1 : process_->input(), POLLOUT, 0}};
    const size_t before = unanswered_;
    poll(waits, std::size(waits), kTickMilliseconds);
    if (waits[1].revents != 0) errors_open = ReadErrors();
    if (waits[0].revents != 0 && !ReadOutput(requests)) return Crashed();
    if (unanswered_ == 0) break;
    if (unanswered_ < before) progress_ = Clock::now();
    if (std::optional<Outcome> fault = CheckLimits()) return fault;
    if (cancelled && Clock::now() - progress_ > std::chrono::milliseconds(200))
      return Stop(Outcome::kHang, "");
  }
  // A bad reply may have been counted against a request that it has not even read.
  if (!unsent.empty()) Stop(Outcome::kBadReply, "");
  return std::nullopt;
}

bool Worker::ReadErrors() {
  char buffer[1 << 16];
  const ssize_t count = read(process_->errors(), buffer, sizeof(buffer));
  if (count > 0) errors_.append(buffer, count);
  errors_.erase(0, errors_.size() - std::min(errors_.size(), kErrorBytes));
  return count != 0;
}

bool Worker::ReadOutput(std::span<const Request> requests) {
  char buffer[1 << 16];
  const ssize_t count = read(process_->output(), buffer, sizeof(buffer));
  std::string_view rest(buffer, std::max<ssize_t>(count, 0));
  for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    TakeLine(
        line_.empty() ? rest.substr(0, end) : std::string_view(line_.append(rest.substr(0, end))),
        requests);
    line_.clear();
    rest.remove_prefix(end + 1);
  }
  line_.append(rest);
  return count != 0;
}

void Worker::TakeLine(std::string_view line, std::span<const Request> requests) {
  ReplyLine reply = ReadReply(line, program_.is_reference);
  if (stray_.empty()) stray_ = reply.stray.substr(0, kStrayBytes);
  if (!reply.outcome || unanswered_ == 0) return;
  auto request = std::ranges::lower_bound(requests, reply.id.value_or(0), {}, &Request::id);
  if (request == requests.end() || request->id != reply.id) {
    if (reply.outcome->kind != Outcome::kBadReply)
      reply.outcome = {Outcome::kBadReply, Cat("the reply's id is that of no open request: ",
                                               line.substr(0, kStrayBytes))};
    request = std::ranges::find_if(requests, [](const Request& open) { return !*open.outcome; });
  } else if (*request->outcome) {
    *request->outcome = {Outcome::kBadReply,
                         Cat("it answered twice: ", line.substr(0, kStrayBytes))};
    return;
  }
  if (!stray_.empty()) reply.outcome->stray = std::exchange(stray_, "");
  *request->outcome = std::move(reply.outcome);
  --unanswered_;
  if (!std::exchange(has_answered_, true) && program_.start_seconds < 0)
    program_.start_seconds = std::chrono::duration<double>(Clock::now() - progress_).count();
}

bool Worker::AnswersAtTheEnd() {
  char first = 0;
  return !program_.is_reference && process_->End(true) == 0 &&
         read(process_->output(), &first, 1) == 1;
}

std::optional<Outcome> Worker::CheckLimits() {
  const RunLimits& limits = program_.limits;
  const Clock::time_point now = Clock::now();
  double allowed = limits.case_seconds;
  if (!has_answered_)
    allowed += program_.start_seconds < 0 ? StartAllowance(program_) : 3 * program_.start_seconds;
  if (now - progress_ > std::chrono::duration<double>(allowed))
    return Stop(
        Outcome::kHang,
        Cat("it gave no reply in ", limits.case_seconds, " s (--case-timeout)",
            AnswersAtTheEnd() ? ", but did once its input was closed: it must flush each reply"
                              : ""));
  if (line_.size() > kMaxLineBytes) return Stop(Outcome::kMemory, "it wrote a line of over 64 MiB");
  if (now < next_weighing_) return std::nullopt;
  next_weighing_ = now + std::chrono::milliseconds(kTickMilliseconds);
  if (process_->ResidentBytes() >> 20 < limits.memory_mib) return std::nullopt;
  return Stop(Outcome::kMemory, Cat("it took over ", limits.memory_mib, " MiB (--max-memory)"));
}

absl::StatusOr<std::optional<Outcome>> Worker::Crashed() {
  const int status = process_->End(true);
  ReadErrors();
  const absl::string_view said = absl::StripAsciiWhitespace(errors_);
  std::string text = Cat(DescribeEnd(status), said.empty() ? "" : ": ", said);
  // The shell's codes for a command that it cannot find or run.
  const bool unstartable = status != -1 && WIFEXITED(status) &&
                           (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
  if (unstartable && program_.start_seconds < 0)
    return absl::NotFoundError(Cat("cannot start it: ", said));
  return Stop(Outcome::kCrash, std::move(text));
}

Outcome Worker::Stop(Outcome::Kind kind, std::string text) {
  process_->End(false);
  process_.reset();
  return {kind, std::move(text), "", stray_.empty() ? line_.substr(0, kStrayBytes) : stray_};
}

}  // namespace tercet::cli
