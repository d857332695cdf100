// The JSON Lines protocol that the reference and the port both speak:
//
//   request: {"id": 1, "function": "f", "args": [2]}
//   reply:   {"id": 1, "result": 4}  or  {"id": 1, "error": "ValueError"}

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_PROTOCOL_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_PROTOCOL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tercet::port {

// What happened when the reference, or the port, was called once.
struct Outcome {
  enum Kind : uint8_t {
    kReturned,
    kRaised,
    // Only the reference reports the next two.
    kUnusable,   // It ran out of stack, or the arguments or the result could not be converted.
    kExhausted,  // It raised MemoryError, or the result was too large.
    kBadReply,
    kPanic,  // A port's native code panicked, and its process lives on.
    // After the rest, the process is gone.
    kCrash,
    kHang,
    kMemory,
  };

  // The function returned or raised, so there is something to compare.
  bool answered() const { return kind <= kRaised; }
  // It returned something other than what a validator refuses with.
  bool accepted() const {
    return kind == kReturned && text != "false" && text != "null" &&
           !text.starts_with(R"({"$error")");
  }
  // The call crashed its process, or we killed the process.
  bool fatal() const { return kind >= kCrash; }
  // We killed the process for passing the limit on time or on memory.
  bool over_limit() const { return kind >= kHang; }

  Kind kind = kReturned;
  std::string text;        // The result as JSON, or what went wrong.
  std::string args_after;  // The arguments after the call, as JSON, if the reply has them.
  std::string printed;     // The start of whatever the call printed besides its reply.
  std::string coverage;    // What this case was the first in its process to reach, as JSON.
  int64_t steps =
      0;  // Equal for cases that took the same way through the code. 0 if it is not known.
};

// Appends one line to `out`. `function` and `args` are already JSON.
void AppendRequest(int64_t id, std::string_view function, std::string_view args, std::string& out);

struct ReplyLine {
  std::string printed;             // The text before the reply, or all of a line that has no reply.
  std::optional<Outcome> outcome;  // Unset if the line has no reply.
  std::optional<int64_t> id;       // It can be unset only in a bad reply.
};

// Takes apart one line of a process's output. The keys "printed", "unfinished" and "coverage" count
// only `from_reference`, so a port cannot excuse itself from a case.
ReplyLine ReadReply(std::string_view line, bool from_reference);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_PROTOCOL_H_
