#include "client/lib/port/process/worker.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxLineBytes = 64 << 20;
constexpr size_t kPrintedBytes = 300;
constexpr size_t kErrorBytes = 600;
constexpr int kTickMilliseconds = 25;

// The extra seconds that a first reply may take, until we know how fast the program starts.
double StartAllowance(const Program& program) {
  return std::max(program.is_reference ? 60.0 : 10.0, 5 * program.limits.case_seconds);
}

}  // namespace

absl::StatusOr<std::optional<Outcome>> Worker::Exchange(std::string_view function,
                                                        std::span<const Request> requests,
                                                        const std::atomic<bool>& cancelled) {
  std::string input;
  last_progress_ = Clock::now();
  if (fresh()) {
    ASSIGN_OR_RETURN(process_, ChildProcess::Start(program_.command));
    input = program_.preamble;
    has_answered_ = false;
    partial_line_.clear();
    printed_.clear();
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
      unsent = {};  // It has closed its input, but may have replies for us to read.
    }
    pollfd waits[] = {{process_->output(), POLLIN, 0},
                      {errors_open ? process_->errors() : -1, POLLIN, 0},
                      {unsent.empty() ? -1 : process_->input(), POLLOUT, 0}};
    const size_t before = unanswered_;
    poll(waits, std::size(waits), kTickMilliseconds);
    if (waits[1].revents != 0) errors_open = ReadErrors();
    if (waits[0].revents != 0 && !ReadOutput(requests)) return HandleCrash();
    if (unanswered_ == 0) break;
    if (unanswered_ < before) last_progress_ = Clock::now();
    if (std::optional<Outcome> fault = CheckLimits()) return fault;
    if (cancelled && Clock::now() - last_progress_ > std::chrono::milliseconds(200))
      return Kill(Outcome::kHang, "");
  }
  // Bad replies can use up all the requests before they are all sent. The process is then out of
  // step with us, and cannot be used again.
  if (!unsent.empty()) Kill(Outcome::kBadReply, "");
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
    HandleLine(partial_line_.empty() ? rest.substr(0, end)
                                     : std::string_view(partial_line_.append(rest.substr(0, end))),
               requests);
    partial_line_.clear();
    rest.remove_prefix(end + 1);
  }
  partial_line_.append(rest);
  return count != 0;
}

void Worker::HandleLine(std::string_view line, std::span<const Request> requests) {
  ReplyLine reply = ReadReply(line, program_.is_reference);
  if (printed_.empty()) printed_ = reply.printed.substr(0, kPrintedBytes);
  if (!reply.outcome || unanswered_ == 0) return;
  auto request = std::ranges::lower_bound(requests, reply.id.value_or(0), {}, &Request::id);
  if (request == requests.end() || request->id != reply.id) {
    // A reply that matches no request is charged to the first unanswered one.
    if (reply.outcome->kind != Outcome::kBadReply)
      reply.outcome = {Outcome::kBadReply, Cat("the reply's id is that of no open request: ",
                                               line.substr(0, kPrintedBytes))};
    request = std::ranges::find_if(requests, [](const Request& open) { return !*open.outcome; });
  } else if (*request->outcome) {
    *request->outcome = {Outcome::kBadReply,
                         Cat("it answered twice: ", line.substr(0, kPrintedBytes))};
    return;
  }
  if (!printed_.empty()) reply.outcome->printed = std::exchange(printed_, "");
  *request->outcome = std::move(reply.outcome);
  --unanswered_;
  if (!std::exchange(has_answered_, true) && program_.start_seconds < 0)
    program_.start_seconds = std::chrono::duration<double>(Clock::now() - last_progress_).count();
}

bool Worker::RepliesOnceInputIsClosed() {
  char first = 0;
  return !program_.is_reference && process_->End(/*wait_for_exit=*/true) == 0 &&
         read(process_->output(), &first, 1) == 1;
}

std::optional<Outcome> Worker::CheckLimits() {
  const RunLimits& limits = program_.limits;
  const Clock::time_point now = Clock::now();
  double allowed = limits.case_seconds;
  if (!has_answered_)
    allowed += program_.start_seconds < 0 ? StartAllowance(program_) : 3 * program_.start_seconds;
  if (now - last_progress_ > std::chrono::duration<double>(allowed))
    return Kill(Outcome::kHang,
                Cat("it gave no reply in ", limits.case_seconds, " s (--case-timeout)",
                    RepliesOnceInputIsClosed()
                        ? ", but did once its input was closed: it must flush each reply"
                        : ""));
  if (partial_line_.size() > kMaxLineBytes)
    return Kill(Outcome::kMemory, "it wrote a line of over 64 MiB");
  if (now < next_memory_check_) return std::nullopt;
  next_memory_check_ = now + std::chrono::milliseconds(kTickMilliseconds);
  if (process_->ResidentBytes() >> 20 < limits.memory_mib) return std::nullopt;
  return Kill(Outcome::kMemory, Cat("it took over ", limits.memory_mib, " MiB (--max-memory)"));
}

absl::StatusOr<std::optional<Outcome>> Worker::HandleCrash() {
  const int status = process_->End(/*wait_for_exit=*/true);
  ReadErrors();
  const absl::string_view last_errors = absl::StripAsciiWhitespace(errors_);
  std::string text = Cat(DescribeEnd(status), last_errors.empty() ? "" : ": ", last_errors);
  // The shell's codes for a command that it cannot find or run.
  const bool unstartable = status != -1 && WIFEXITED(status) &&
                           (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
  if (unstartable && program_.start_seconds < 0)
    return absl::NotFoundError(Cat("cannot start it: ", last_errors));
  return Kill(Outcome::kCrash, std::move(text));
}

Outcome Worker::Kill(Outcome::Kind kind, std::string text) {
  process_->End(/*wait_for_exit=*/false);
  process_.reset();
  return {kind, std::move(text), "",
          printed_.empty() ? partial_line_.substr(0, kPrintedBytes) : printed_};
}

}  // namespace tercet::port
