// tercet embed

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/text_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

struct Record {
  std::string_view id = "null";  // As it is spelled in the file.
  absl::Status status;           // Of reading it.
};

absl::Status ReadRecord(std::string_view line, Record& record, v1::EmbedInput& input) {
  ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(line));
  const Json& object = document.root();
  if (object.type() != JsonType::kObject)
    return Invalid(R"(each line must be an object such as {"id": 1, "text": "..."})");
  if (object["id"].present()) record.id = object["id"].text();
  const Json& text = object["text"];
  const Json& ids = object["token_ids"];
  if (text.present() == ids.present())
    return Invalid(R"(the record must have either "text" or "token_ids")");
  if (text.present()) {
    if (text.type() != JsonType::kString) return Invalid("text must be a string");
    std::string value = text.String();
    if (FindInvalidUtf8(value) != std::string::npos)
      return Invalid("text holds a lone surrogate, which is not a character");
    input.set_text(std::move(value));
    return absl::OkStatus();
  }
  if (ids.type() != JsonType::kArray) return Invalid("token_ids must be an array of integers");
  v1::TokenIds& out = *input.mutable_token_ids();
  for (const Json* id : ids.Elements()) {
    const int64_t value = id->Int().value_or(std::numeric_limits<int64_t>::max());
    if (!std::in_range<int32_t>(value)) {
      return Invalid("token_ids[", out.ids_size(), "] is ", Utf8Prefix(id->text(), 40),
                     ", which is not a 32-bit integer");
    }
    out.add_ids(static_cast<int32_t>(value));
  }
  return absl::OkStatus();
}

// Each float with the fewest digits that give it back.
std::string VectorJson(const std::vector<float>& vector) {
  const auto append = [](std::string* out, float value) {
    char digits[24];
    out->append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr);
  };
  return Cat("[", absl::StrJoin(vector, ",", append), "]");
}

void PrintResult(const Record& record, const v1::EmbedResult& result, bool with_ids, bool json) {
  std::vector<float> vector = EmbeddingOf(result);
  const std::string ids = with_ids ? Cat("[", absl::StrJoin(result.token_ids(), ","), "]") : "";
  if (json) {
    JsonObject line;
    line.AddRaw("id", record.id).AddRaw("embedding", VectorJson(vector));
    line.Add("token_count", result.token_count()).Add("truncated", result.truncated());
    if (with_ids) line.AddRaw("token_ids", ids);
    return PrintRaw(line.AddRaw("execution", ToJson(result.execution())).Finish());
  }
  const size_t dimensions = vector.size();
  vector.resize(std::min<size_t>(dimensions, 4));
  const auto brief = [](std::string* out, float value) {
    absl::StrAppendFormat(out, "%.4f", value);
  };
  Print(Cat(record.id, ": [", absl::StrJoin(vector, ", ", brief), ", ...] ", dimensions,
            " dimensions, ", Count(result.token_count(), "token"),
            result.truncated() ? ", truncated" : "", with_ids ? " " : "", ids));
}

}  // namespace

absl::StatusOr<ExitCode> Run(const EmbedCommand& command, Client& client, bool json) {
  ASSIGN_OR_RETURN(std::string bytes, ReadInput(command.path));
  ASSIGN_OR_RETURN(const std::string text, ToUtf8(std::move(bytes), command.path));
  const std::vector<Line> lines = SplitLines(text);
  if (lines.empty()) return Invalid(command.path, " has no records");
  std::vector<Record> records(lines.size());
  size_t sent = 0;
  // A record that cannot be read is sent empty, which keeps its place in the output.
  const auto next = [&]() -> std::optional<v1::EmbedInput> {
    if (sent == lines.size()) return std::nullopt;
    v1::EmbedInput input;
    Record& record = records[sent];
    record.status = ReadRecord(lines[sent++].text, record, input);
    return record.status.ok() ? std::move(input) : v1::EmbedInput();
  };
  size_t received = 0;
  int64_t failed = 0;
  int64_t truncated = 0;
  Places places;
  RETURN_IF_ERROR(client.Embed(command.options, next, [&](const v1::EmbedResult& result) {
    const Record& record = records[received];
    const int line = lines[received++].number;
    if (!record.status.ok() || result.has_error()) {
      ++failed;
      const std::string message =
          record.status.ok() ? result.error().message() : std::string(record.status.message());
      if (json) PrintRaw(JsonObject().AddRaw("id", record.id).Add("error", message).Finish());
      return PrintError(Cat(command.path, ":", line, ": ", message));
    }
    truncated += result.truncated() ? 1 : 0;
    places.Add(result.execution());
    PrintResult(record, result, command.options.include_token_ids(), json);
  }));
  if (!json) {
    Print(Cat("Embedded ", Count(std::ssize(lines) - failed, "input"), places.Text(), ": ",
              truncated, " truncated, ", failed, " failed. --json prints whole vectors."));
  }
  return failed > 0 ? kFailed : kAllWell;
}

}  // namespace tercet::cli
