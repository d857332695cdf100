#include "client/lib/port/process/protocol.h"

#include <algorithm>
#include <charconv>

#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

Outcome BadReply(std::string_view line, std::string_view problem) {
  return {Outcome::kBadReply, Cat(problem, ": ", Utf8Prefix(line, 300))};
}

// Returns nothing if the object is not meant as a reply, such as a line of a JSON log.
std::optional<Outcome> ReadReplyObject(const Json& object, bool from_reference,
                                       std::optional<int64_t>& id) {
  Outcome outcome;
  const Json* result = nullptr;
  const Json* error = nullptr;
  const Json* panic = nullptr;
  for (const auto& [key, value] : object.Members()) {
    if (key == "id") id = value->Int();
    if (key == "result") result = value;
    if (key == "error" && value->present()) error = value;
    if (key == "panic" && value->type() == JsonType::kString) panic = value;
    if (key == "coverage" && from_reference) outcome.coverage = value->text();
    if (key == "steps") outcome.steps = value->Int().value_or(0);
    if (key == "args" && value->present()) outcome.args_after = value->text();
    if (key == "printed" && from_reference) outcome.printed = value->String();
    if (key == "unfinished" && from_reference)
      outcome.kind = value->String() == "exhausted" ? Outcome::kExhausted : Outcome::kUnusable;
  }
  if (!id && result == nullptr) return std::nullopt;
  if (!id) return BadReply(object.text(), "the reply has no integer \"id\"");
  if (error == nullptr && result == nullptr && panic != nullptr)
    return Outcome{Outcome::kPanic, panic->String()};
  if (error == nullptr && result == nullptr)
    return BadReply(object.text(), R"(the reply has neither "result" nor "error")");
  if (error != nullptr && result != nullptr && result->present())
    return BadReply(object.text(), R"(the reply has both "result" and "error")");
  if (error != nullptr && outcome.kind == Outcome::kReturned) outcome.kind = Outcome::kRaised;
  outcome.text = error != nullptr ? error->String(error->text()) : result->text();
  return outcome;
}

// The number after "id", in a line that is not JSON.
std::optional<int64_t> FindId(std::string_view line) {
  const size_t key = std::min(line.find("\"id\""), line.find("'id'"));
  if (key == std::string_view::npos) return std::nullopt;
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(": ", key + 4)));
  int64_t id = 0;
  return std::from_chars(line.data(), line.data() + line.size(), id).ec == std::errc()
             ? std::optional(id)
             : std::nullopt;
}

}  // namespace

void AppendRequest(int64_t id, std::string_view function, std::string_view args, std::string& out) {
  absl::StrAppend(&out, R"({"id": )", id, R"(, "function": )", ToAbsl(function), R"(, "args": )",
                  ToAbsl(args), "}\n");
}

ReplyLine ReadReply(std::string_view line, bool from_reference) {
  // A line that is not text is still reported, as something that the process printed.
  const absl::StatusOr<std::string> text = DecodeText(std::string(line), "");
  if (text.ok()) line = *text;
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return {};
  ReplyLine reply;
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(line);
  if (document.ok()) {
    reply.outcome = ReadReplyObject(document->root(), from_reference, reply.id);
    return reply.outcome ? reply : ReplyLine{std::string(line)};
  }
  // Text that was printed with no newline stands before the reply, on the same line.
  if (const size_t start = std::min(line.rfind("{\"id\""), line.find("{\"id\"", 1));
      start != std::string_view::npos && start > 0) {
    const absl::StatusOr<JsonDocument> rest = JsonDocument::Parse(line.substr(start));
    if (rest.ok()) reply.outcome = ReadReplyObject(rest->root(), from_reference, reply.id);
    reply.printed = line.substr(0, start);
    if (reply.outcome) return reply;
  }
  const std::optional<int64_t> id = line.starts_with('{') ? FindId(line) : std::nullopt;
  if (!id) return {std::string(line)};
  return {"", BadReply(line, ToStd(document.status().message())), id};
}

}  // namespace tercet::port
