#include "server/http/rerank_wire.h"

#include <vector>

#include "base/error_reason.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "proto/status_json.h"
#include "server/transport/wire.h"

namespace tercet {
namespace {

absl::Status CheckKeyType(const Json& body, const char* key, JsonType type, bool required = false) {
  if (body[key].type() == type || (!required && !body[key].present())) return absl::OkStatus();
  return InField(Invalid(key, " must be ", TypeName(type), ", not ", TypeName(body[key].type())),
                 key);
}

}  // namespace

absl::StatusOr<HttpRerankRequest> ReadRerankRequest(std::string_view body, bool return_documents) {
  using enum JsonType;
  ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(body), "the body"));
  const Json& json = document.root();
  if (json.type() != kObject) return Invalid("the body must be a JSON object");
  RETURN_IF_ERROR(CheckKeyType(json, "query", kString, /*required=*/true));
  RETURN_IF_ERROR(CheckKeyType(json, "documents", kArray, /*required=*/true));
  RETURN_IF_ERROR(CheckKeyType(json, "model", kString));
  RETURN_IF_ERROR(CheckKeyType(json, "top_n", kInt));
  RETURN_IF_ERROR(CheckKeyType(json, "return_documents", kBool));
  for (const Json* field : json["rank_fields"].Elements()) {
    if (field->String() != "text")
      return InField(Invalid("rank_fields: only \"text\" is supported"), "rank_fields");
  }
  HttpRerankRequest request = {
      {json["model"].String(), json["query"].String(), {}, json["top_n"].Int().value_or(0)},
      json["return_documents"].Bool(return_documents)};
  std::vector<std::string>& documents = request.rerank.documents;
  for (const Json* given : json["documents"].Elements()) {
    const Json& text = given->type() == kObject ? (*given)["text"] : *given;
    if (text.type() != kString) {
      return InField(Invalid("documents[", documents.size(),
                             "] must be a string, or an object with a \"text\""),
                     "documents");
    }
    documents.push_back(text.String());
  }
  return request;
}

std::string WriteReranking(const HttpRerankRequest& request, const Reranking& ranking) {
  std::vector<std::string> results;
  for (const auto [index, score, truncated] : ranking.documents) {
    JsonObject result;
    result.Add("index", index).Add("relevance_score", double{score}).Add("truncated", truncated);
    if (request.return_documents)
      result.AddRaw("document", JsonObject().Add("text", request.rerank.documents[index]).Finish());
    results.push_back(result.Finish());
  }
  JsonObject reply;
  reply.Add("model", ranking.model).Add("object", "list").AddArray("results", results);
  reply.AddRaw("usage", JsonObject().Add("total_tokens", ranking.tokens).Finish());
  if (!results.empty()) {
    v1::Execution where;
    ToProto(ranking.execution, where);
    reply.AddRaw("execution", ToJson(where));
  }
  return reply.Finish();
}

}  // namespace tercet
