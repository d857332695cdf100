// The JSON of Cohere's and Jina's rerank APIs.

#ifndef TERCET_SERVER_HTTP_RERANK_WIRE_H_
#define TERCET_SERVER_HTTP_RERANK_WIRE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/embed/rerank_job.h"

namespace tercet {

struct HttpRerankRequest {
  RerankRequest rerank;
  bool return_documents;
};

// `return_documents` applies unless the request has its own.
absl::StatusOr<HttpRerankRequest> ReadRerankRequest(std::string_view body, bool return_documents);

std::string WriteReranking(const HttpRerankRequest& request, const Reranking& ranking);

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_RERANK_WIRE_H_
