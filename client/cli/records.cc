#include "client/cli/records.h"

#include <limits>
#include <utility>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output.h"

namespace tercet::cli {
namespace {

absl::Status ReadRecord(std::string_view line, bool text_only, std::string_view& id_text,
                        v1::EmbedInput& input) {
  ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(line));
  const Json& object = document.root();
  if (object.type() != JsonType::kObject)
    return Invalid(R"(each line must be an object such as {"id": 1, "text": "..."})");
  if (object["id"].present()) id_text = object["id"].text();
  const Json& text = object["text"];
  const Json& ids = object["token_ids"];
  if (text_only && !text.present()) return Invalid(R"(the record must have "text")");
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

}  // namespace

absl::Status Records::Read(const std::string& path) {
  path_ = path;
  ASSIGN_OR_RETURN(std::string bytes, ReadInput(path));
  ASSIGN_OR_RETURN(text_, ToUtf8(std::move(bytes), path));
  for (const Line& line : SplitLines(text_)) records_.push_back({line});
  return records_.empty() ? Invalid(path, " has no records") : absl::OkStatus();
}

std::optional<v1::EmbedInput> Records::Next(bool text_only) {
  if (given_ == records_.size()) return std::nullopt;
  Record& record = records_[given_++];
  v1::EmbedInput input;
  record.status = ReadRecord(record.line.text, text_only, record.id, input);
  return record.status.ok() ? std::move(input) : v1::EmbedInput();
}

std::optional<std::string_view> Records::Settle(const v1::ItemError& error, bool json) {
  const Record& record = records_[settled_++];
  if (record.status.ok() && error.code() == 0) return record.id;
  ++failed_;
  const std::string message =
      record.status.ok() ? error.message() : std::string(record.status.message());
  if (json) PrintRaw(JsonObject().AddRaw("id", record.id).Add("error", message).Finish());
  PrintError(Cat(path_, ":", record.line.number, ": ", message));
  return std::nullopt;
}

}  // namespace tercet::cli
