// The lines that the reference and the port read and write.

#ifndef TERCET_CLIENT_CLI_VERIFY_PROTOCOL_H_
#define TERCET_CLIENT_CLI_VERIFY_PROTOCOL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace tercet::cli {

// What came of one call, on one side.
struct Outcome {
  enum Kind : uint8_t {
    kReturned,
    kRaised,
    // Only the reference says these two.
    kUnusable,   // It ran out of stack, or the arguments or the result could not be converted.
    kExhausted,  // It ran out of memory, and lived.
    kBadReply,
    // These cost the process.
    kCrash,
    kHang,
    kMemory,
  };

  bool answered() const { return kind <= kRaised; }
  bool fatal() const { return kind >= kCrash; }
  bool stalled() const { return kind >= kHang; }

  Kind kind = kReturned;
  std::string text;        // The result as JSON, or what went wrong.
  std::string args_after;  // If the reply has them.
  std::string stray;       // The start of what else it printed.
};

// `function` is JSON.
void AppendRequest(int64_t id, std::string_view function, std::string_view args, std::string& out);

// A line of output, taken apart.
struct ReplyLine {
  std::string_view stray;  // What stands before the reply, or all of a line that has none.
  std::optional<Outcome> outcome;
  std::optional<int64_t> id;
};

ReplyLine ReadReply(std::string_view line, bool from_reference);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_PROTOCOL_H_
