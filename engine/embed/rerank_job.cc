#include "engine/embed/rerank_job.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "base/error_reason.h"
#include "base/utf8.h"

namespace tercet {
namespace {

// The query is tokenized again with each document.
constexpr size_t kMaxRerankQueryBytes = 64 << 10;
// A document's token ids, and its result.
constexpr size_t kBytesOfAPair = 8 << 10;

absl::Status CheckRerankRequest(const RerankRequest& request) {
  if (request.query.empty() || request.query.size() > kMaxRerankQueryBytes)
    return InField(Invalid("query must have from 1 to ", kMaxRerankQueryBytes, " bytes"), "query");
  if (FindInvalidUtf8(request.query) != std::string::npos)
    return InField(Invalid("query is not UTF-8"), "query");
  if (request.documents.size() > kMaxRerankedDocuments) {
    return InField(Invalid("documents has ", request.documents.size(), " items, over the limit of ",
                           kMaxRerankedDocuments),
                   "documents");
  }
  return request.top_n >= 0 ? absl::OkStatus()
                            : InField(Invalid("top_n must not be negative"), "top_n");
}

}  // namespace

Async<absl::StatusOr<Reranking>> Rerank(Embedder& embedder, Scheduler& scheduler,
                                        const RerankRequest& request, const CallContext& context) {
  CO_RETURN_IF_ERROR(CheckRerankRequest(request));
  CO_ASSIGN_OR_RETURN(EmbedJob* const job, co_await embedder.CrossEncoder(request.model, context));
  const ModelStatus model = job->status();
  size_t bytes = 0;
  for (const std::string& document : request.documents) bytes += document.size() + kBytesOfAPair;
  CO_RETURN_IF_ERROR(context.Charge(bytes));
  EmbedRequest pairs = {.inputs = {request.documents.begin(), request.documents.end()},
                        .query = request.query};
  CO_ASSIGN_OR_RETURN(const std::vector<Result<Embedding>> results,
                      co_await job->Run(scheduler, pairs, context));

  Reranking out = {model.name};
  for (int i = 0; i < std::ssize(results); ++i) {
    const auto& [status, value, execution] = results[i];
    CO_RETURN_IF_ERROR(InField(Annotate(status, Cat("documents[", i, "]")), "documents"));
    float logit = 0;
    std::memcpy(&logit, value.vector.data(), sizeof(logit));
    out.documents.push_back({i, logit, value.truncated});
    out.tokens += value.token_count;
    if (i == 0 || !execution.fallback_reason.empty()) out.execution = execution;
  }
  // The sigmoid comes last, since it rounds large scores to equal ones.
  std::ranges::stable_sort(out.documents, std::greater(), &Reranking::Document::score);
  if (request.top_n > 0 && request.top_n < std::ssize(out.documents))
    out.documents.resize(request.top_n);
  for (Reranking::Document& document : out.documents) {
    if (model.info.sigmoid) document.score = 1 / (1 + std::exp(-document.score));
  }
  co_return out;
}

}  // namespace tercet
