// The JSON of OpenAI's embeddings API.

#ifndef TERCET_SERVER_HTTP_OPENAI_WIRE_H_
#define TERCET_SERVER_HTTP_OPENAI_WIRE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/engine.h"

namespace tercet::openai {

struct Request {
  EmbedRequest embed;
  Priority priority = Priority::kUnspecified;
  bool base64 = false;
};

// `overflow` applies unless the request has its own.
absl::StatusOr<Request> ReadRequest(std::string_view body, Overflow overflow);

// Every result must be OK.
std::string WriteEmbeddings(std::span<const Result<Embedding>> results, std::string_view model,
                            bool base64);

std::string WriteModel(const ModelStatus& model, int64_t created);

// `code` may be empty.
std::string WriteError(const absl::Status& status, std::string_view type, std::string_view code);

}  // namespace tercet::openai

#endif  // TERCET_SERVER_HTTP_OPENAI_WIRE_H_
