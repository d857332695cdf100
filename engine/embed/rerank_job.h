// The Rerank job: a cross-encoder reads a query with each document, and scores the pair.

#ifndef TERCET_ENGINE_EMBED_RERANK_JOB_H_
#define TERCET_ENGINE_EMBED_RERANK_JOB_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/embed/embedder.h"

namespace tercet {

inline constexpr size_t kMaxRerankedDocuments = 10'000;

// tercet/v1/embed.proto describes these fields.
struct RerankRequest {
  std::string model;
  std::string query;
  std::vector<std::string> documents;
  int64_t top_n = 0;
};

struct Reranking {
  struct Document {
    int index;
    float score;
    bool truncated;
  };

  std::string model;
  std::vector<Document> documents;  // Best first.
  int64_t tokens = 0;
  Execution execution;
};

Async<absl::StatusOr<Reranking>> Rerank(Embedder& embedder, Scheduler& scheduler,
                                        const RerankRequest& request, const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_EMBED_RERANK_JOB_H_
