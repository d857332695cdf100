#include "server/http/openai_wire.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "proto/status_json.h"
#include "server/transport/wire.h"

namespace tercet::openai {
namespace {

constexpr size_t kMaxInputs = 2048;

absl::Status ReadInputs(const Json& input, EmbedRequest& out) {
  const std::vector<const Json*> items =
      input.type() == JsonType::kString ? std::vector{&input} : input.Elements();
  if (items.empty())
    return Invalid("input must be a string, or an array of 1 to ", kMaxInputs, " strings");
  for (const Json* item : items) {
    const size_t index = out.inputs.size();
    if (item->is_number() || item->type() == JsonType::kArray) {
      return Invalid(
          "input holds token ids. They would be from OpenAI's tokenizer, and mean nothing to this "
          "model, so send text. With LangChain, pass check_embedding_ctx_length=False to "
          "OpenAIEmbeddings");
    }
    if (item->type() != JsonType::kString)
      return Invalid("input[", index, "] must be a string, not ", TypeName(item->type()));
    if (index == kMaxInputs)
      return Invalid("input has ", items.size(), " items, over the limit of ", kMaxInputs);
    out.inputs.emplace_back(item->String());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> ReadString(const Json& body, const char* key) {
  if (!body[key].present()) return std::nullopt;
  if (body[key].type() == JsonType::kString) return body[key].String();
  return InField(Invalid(key, " must be a string, not ", TypeName(body[key].type())), key);
}

// Returns the choice at its position from 1, or `usual` if the key is absent.
template <typename T>
absl::StatusOr<T> ReadChoice(const Json& body, const char* key,
                             const std::vector<std::string>& choices, T usual) {
  if (!body[key].present()) return usual;
  const auto found = std::ranges::find(choices, body[key].String());
  if (found != choices.end()) return static_cast<T>(found - choices.begin() + 1);
  return InField(Invalid(key, " must be one of: ", absl::StrJoin(choices, ", ")), key);
}

std::string WriteVector(const std::string& bytes, bool base64) {
  if (base64) return Cat("\"", absl::Base64Escape(bytes), "\"");
  std::vector<float> values(bytes.size() / sizeof(float));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return JsonFloats(values);
}

}  // namespace

absl::StatusOr<Request> ReadRequest(std::string_view body, Overflow overflow) {
  ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(body), "the body"));
  const Json& json = document.root();
  if (json.type() != JsonType::kObject) return Invalid("the body must be a JSON object");
  // OpenAI's vectors always have length 1, and its clients count on that.
  Request request = {{.normalize = true}};
  EmbedRequest& embed = request.embed;
  RETURN_IF_ERROR(InField(ReadInputs(json["input"], embed), "input"));
  ASSIGN_OR_RETURN(const std::optional<std::string> model, ReadString(json, "model"));
  embed.model = model.value_or("");
  ASSIGN_OR_RETURN(const int format, ReadChoice(json, "encoding_format", {"float", "base64"}, 1));
  request.base64 = format == 2;
  if (const Json& given = json["dimensions"]; given.present()) {
    const int64_t dimensions = given.Int().value_or(0);
    if (dimensions < 1 || dimensions > INT32_MAX)
      return InField(Invalid("dimensions must be a positive integer"), "dimensions");
    embed.dimensions = static_cast<int>(dimensions);
  }
  ASSIGN_OR_RETURN(const std::optional<std::string> name, ReadString(json, "prompt_name"));
  embed.prompt.name = name.value_or("");
  ASSIGN_OR_RETURN(embed.prompt.text, ReadString(json, "prompt"));
  ASSIGN_OR_RETURN(embed.overflow,
                   ReadChoice(json, "overflow", {"truncate", "refuse", "windows"}, overflow));
  ASSIGN_OR_RETURN(request.priority,
                   ReadChoice(json, "priority", {"interactive", "bulk"}, request.priority));
  return request;
}

std::string WriteEmbeddings(std::span<const Result<Embedding>> results, std::string_view model,
                            bool base64) {
  std::vector<std::string> data;
  int64_t tokens = 0;
  for (const auto& [status, value, execution] : results) {
    v1::Execution where;
    ToProto(execution, where);
    JsonObject item;
    item.Add("object", "embedding")
        .Add("index", data.size())
        .AddRaw("embedding", WriteVector(value.vector, base64));
    data.push_back(
        item.Add("truncated", value.truncated).AddRaw("execution", ToJson(where)).Finish());
    tokens += value.token_count;
  }
  const std::string usage =
      JsonObject().Add("prompt_tokens", tokens).Add("total_tokens", tokens).Finish();
  return JsonObject()
      .Add("object", "list")
      .AddArray("data", data)
      .Add("model", model)
      .AddRaw("usage", usage)
      .Finish();
}

std::string WriteModel(const ModelStatus& model, int64_t created) {
  return JsonObject()
      .Add("id", model.name)
      .Add("object", "model")
      .Add("created", created)
      .Add("owned_by", "tercet")
      .Finish();
}

std::string WriteError(const absl::Status& status, std::string_view type, std::string_view code) {
  const auto or_null = [](std::string_view text) {
    return text.empty() ? "null" : JsonString(text);
  };
  JsonObject error;
  error.Add("message", RepairUtf8(ToStd(status.message()))).Add("type", type);
  error.AddRaw("param", or_null(FieldOf(status)));
  return JsonObject().AddRaw("error", error.AddRaw("code", or_null(code)).Finish()).Finish();
}

}  // namespace tercet::openai
