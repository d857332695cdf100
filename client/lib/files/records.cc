#include "client/lib/files/records.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::files {
namespace {

constexpr char kRecordShape[] = R"(each line must be an object such as {"id": 1, "text": "..."})";

absl::Status ReadRecord(std::string_view line, bool text_only, std::string_view& id_text,
                        v1::EmbedInput& input) {
  ASSIGN_OR_RETURN(const JsonDocument document, ParseRecord(line));
  const Json& object = document.root();
  if (object["id"].present()) id_text = object["id"].text();
  const Json& text = object["text"];
  const Json& ids = object["token_ids"];
  if (text_only && !text.present()) return Invalid(R"(the record must have "text")");
  if (text.present() == ids.present())
    return Invalid(R"(the record must have either "text" or "token_ids")");
  if (text.present()) {
    ASSIGN_OR_RETURN(*input.mutable_text(), StringAt(object, "text"));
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

absl::StatusOr<JsonDocument> ParseRecord(std::string_view line) {
  ASSIGN_OR_RETURN(JsonDocument document, JsonDocument::Parse(line));
  if (document.root().type() != JsonType::kObject) return Invalid(kRecordShape);
  return document;
}

absl::StatusOr<std::string> StringAt(const Json& record, const char* key) {
  if (record[key].present() && record[key].type() != JsonType::kString)
    return Invalid(key, " must be a string");
  std::string text = record[key].String();
  if (FindInvalidUtf8(text) == std::string::npos) return text;
  return Invalid(key, " holds a lone surrogate, which is not a character");
}

absl::Status Records::Read(const std::string& path) {
  ASSIGN_OR_RETURN(text_, ReadText(path));
  ASSIGN_OR_RETURN(const std::vector<Line> lines, SplitJsonLines(path, text_));
  for (const Line& line : lines) records_.push_back({line});
  // Source code, say, gets one error rather than one for each line.
  const auto is_record = [](const Record& record) { return ParseRecord(record.line.text).ok(); };
  if (records_.size() > 1 && std::ranges::none_of(records_, is_record))
    return Invalid(path, " is not JSON Lines: ", kRecordShape);
  return records_.empty() ? Invalid(path, " has no records") : absl::OkStatus();
}

std::optional<v1::EmbedInput> Records::Next(bool text_only) {
  if (given_ == records_.size()) return std::nullopt;
  Record& record = records_[given_++];
  v1::EmbedInput input;
  record.status = ReadRecord(record.line.text, text_only, record.id, input);
  return record.status.ok() ? std::move(input) : v1::EmbedInput();
}

RecordOutcome Records::Settle(const v1::ItemError& error) {
  const Record& record = records_[settled_++];
  RecordOutcome outcome = {record.id, record.line.number, std::nullopt};
  if (record.status.ok() && error.code() == 0) return outcome;
  ++failed_;
  outcome.error = record.status.ok() ? error.message() : std::string(record.status.message());
  return outcome;
}

}  // namespace tercet::files
