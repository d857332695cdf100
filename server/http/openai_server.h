// OpenAI's /v1/embeddings and /v1/models.

#ifndef TERCET_SERVER_HTTP_OPENAI_SERVER_H_
#define TERCET_SERVER_HTTP_OPENAI_SERVER_H_

#include <memory>

#include "server/backend.h"
#include "server/http/listener.h"

namespace tercet {

// `backend` outlives the server.
absl::StatusOr<std::unique_ptr<HttpListener>> StartOpenAiServer(const Flags& flags,
                                                                Backend& backend);

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_OPENAI_SERVER_H_
