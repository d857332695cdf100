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

// `overflow` holds unless the request has its own.
absl::StatusOr<Request> ReadRequest(std::string_view body, Overflow overflow);

// Every result is OK.
std::string WriteEmbeddings(std::span<const Result<Embedding>> results, std::string_view model,
                            bool base64);

std::string WriteModel(const ModelStatus& model, int64_t created);

// Marks an error with the field that caused it.
absl::Status InField(absl::Status status, std::string_view field);

// The same for the engine's errors about an option, which begin with its name.
absl::Status WithField(const absl::Status& status);

// `code` may be empty.
std::string WriteError(const absl::Status& status, std::string_view type, std::string_view code);

}  // namespace tercet::openai

#endif  // TERCET_SERVER_HTTP_OPENAI_WIRE_H_
