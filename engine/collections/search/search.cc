#include "engine/collections/search/search.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error_reason.h"
#include "engine/collections/limits.h"
#include "engine/collections/search/code_ranking.h"
#include "engine/collections/search/keywords.h"
#include "engine/models/load_model.h"

namespace tercet {
namespace {

using Query = SearchRequest::Query;

// A hybrid search takes this many extra hits by cosine. The lower the last one's score, the fewer
// keyword matches need their cosine computed.
constexpr size_t kExtraDepth = 40;
constexpr size_t kMaxInteractive = 8;

bool UsesWords(const Query& query, SearchMode mode) {
  return mode != SearchMode::kVector && !query.text.empty();
}

absl::Status CheckQuery(const Query& query, SearchMode mode, size_t dimensions) {
  RETURN_IF_ERROR(CheckLimit("text", query.text.size(), "bytes", kMaxItemTextBytes));
  RETURN_IF_ERROR(CheckLimit("name", query.name.size(), "bytes", 1024));
  if (query.text.empty() && query.vector.empty())
    return Invalid("it has neither text nor a vector");
  if (query.text.empty() && mode != SearchMode::kAuto && mode != SearchMode::kVector)
    return Invalid("this mode needs text");
  return query.vector.empty() ? absl::OkStatus() : CheckVector(query.vector, dimensions);
}

absl::Status BlameQuery(size_t index, const absl::Status& why) {
  const std::string field = Cat("queries[", index, "]");
  return WithReason(ErrorReason::kBadQuery, InField(Annotate(why, field), field));
}

absl::Status Check(const SearchRequest& request, const CollectionInfo& info) {
  if (request.queries.empty()) return Invalid("there are no queries");
  RETURN_IF_ERROR(request.limit.Check());
  RETURN_IF_ERROR(
      CheckModel(info, request.model,
                 !std::ranges::all_of(request.queries, &std::string::empty, &Query::vector)));
  for (size_t i = 0; i < request.queries.size(); ++i) {
    if (const absl::Status status = CheckQuery(request.queries[i], request.mode, info.dimensions);
        !status.ok())
      return BlameQuery(i, status);
  }
  return absl::OkStatus();
}

Async<absl::Status> EmbedQueries(Collections& collections, const CollectionInfo& info,
                                 SearchRequest& request, const CallContext& context,
                                 Execution& ran) {
  EmbedRequest texts;
  texts.prompt.name = request.as_documents ? "document" : "query";
  std::vector<size_t> to_embed;
  for (size_t i = 0; i < request.queries.size(); ++i) {
    if (!request.queries[i].vector.empty()) continue;
    to_embed.push_back(i);
    texts.inputs.emplace_back(request.queries[i].text);
  }
  if (to_embed.empty()) co_return absl::OkStatus();
  CO_ASSIGN_OR_RETURN(const Embedded embedded, co_await collections.Embed(
                                                   info, texts,
                                                   [&](size_t i, const absl::Status& why) {
                                                     return BlameQuery(to_embed[i], why);
                                                   },
                                                   context));
  const size_t size = info.dimensions * sizeof(float);
  for (size_t i = 0; i < to_embed.size(); ++i)
    request.queries[to_embed[i]].vector = embedded.vectors.bytes.substr(i * size, size);
  ran = embedded.execution;
  co_return absl::OkStatus();
}

const float* VectorOf(const Query& query) {
  return reinterpret_cast<const float*>(query.vector.data());
}

Async<absl::StatusOr<Execution>> RankByWords(Workers& workers, const SearchRequest& request,
                                             size_t k, bool by_words_alone,
                                             const CallContext& context, SearchResult& out) {
  const Pieces pieces = {request.queries.size(),
                         std::clamp<size_t>((1 << 19) / (out.view.all->info.items + 1), 1, 64)};
  co_return co_await workers.Cpu("search").ForEach(
      pieces.number(), context, [&](const Item& item, Workspace& /*workspace*/) {
        const KeywordRanker ranker(*out.view.all, out.view.filtered);
        for (size_t i = pieces[item.index].begin; i < pieces[item.index].end; ++i) {
          const Query& query = request.queries[i];
          if (!UsesWords(query, request.mode)) continue;
          const Snapshot& items = out.view.filtered;
          std::optional<Selection> cosines;
          if (!by_words_alone) cosines.emplace(VectorOf(query), items.info.dimensions, k, 0);
          std::vector<Hit>& hits = out.hits[i];
          // The mode `code` wants only good candidates, so it need not try every keyword match.
          const size_t max_others = request.mode == SearchMode::kCode ? 5 * k : SIZE_MAX;
          const bool is_question = request.mode == SearchMode::kCode && !request.as_documents;
          const std::string words = is_question ? WithoutSmallWords(query.text) : query.text;
          hits =
              cosines ? ranker.Fuse(words, *cosines, hits, k, max_others) : ranker.Rank(words, k);
          if (request.mode != SearchMode::kCode) continue;
          const Selection* const vectors = cosines ? &*cosines : nullptr;
          hits = request.as_documents
                     ? RankAsCounterparts(query.name, items, vectors, std::move(hits))
                     : RankAsCode(query.text, items, vectors, std::move(hits));
        }
        return absl::OkStatus();
      });
}

}  // namespace

Async<absl::StatusOr<SearchResult>> Search(Collections& collections, SearchRequest& request,
                                           CallContext options) {
  Workers& workers = collections.workers();
  CO_RETURN_IF_ERROR(CheckLimit("queries", request.queries.size(), "items", kMaxCallInputs));
  if (request.queries.size() <= kMaxInteractive) options.priority = Priority::kInteractive;
  SearchResult out;
  CO_ASSIGN_OR_RETURN(out.view,
                      co_await collections.Open(request.collection, request.filter, options));
  const CollectionInfo& info = out.view.filtered.info;
  request.model = workers.embedder.Resolve(request.model);
  CO_RETURN_IF_ERROR(Check(request, info));
  const size_t wanted = request.limit.Count(info.items);
  const size_t k = request.mode == SearchMode::kCode ? std::max(wanted, kCodeCandidates) : wanted;
  size_t bytes = request.queries.size() * (k + kExtraDepth) * sizeof(Hit);
  CO_RETURN_IF_ERROR(CheckResultSize(bytes, "send fewer queries, or lower k"));
  for (const Query& query : request.queries)
    bytes += query.text.size() + info.dimensions * sizeof(float);
  CO_RETURN_IF_ERROR(options.Charge(bytes));

  const bool words = std::ranges::any_of(
      request.queries, [&](const Query& one) { return UsesWords(one, request.mode); });
  out.hits.resize(request.queries.size());
  out.pending = out.view.filtered.CountPending();
  // The few items that have vectors would otherwise fill every list.
  const bool by_words_alone = request.mode == SearchMode::kKeyword ||
                              (request.mode == SearchMode::kCode && 10 * out.pending > info.items);
  if (!by_words_alone) {
    CO_RETURN_IF_ERROR(
        co_await EmbedQueries(collections, info, request, options, out.ran.embedding));
    std::vector<const float*> vectors(request.queries.size());
    std::ranges::transform(request.queries, vectors.begin(), VectorOf);
    const size_t depth = words ? k + kExtraDepth : k;
    const float min_score = words ? -HUGE_VALF : request.limit.min_score;
    CO_ASSIGN_OR_RETURN(Ranking ranking, co_await workers.scan.Scan(out.view.filtered, vectors,
                                                                    depth, min_score, options));
    out.hits = std::move(ranking.hits);
    out.ran.work = ranking.execution;
    MarkIfMock(IsMock(info.model), out.ran.work);
  } else if (options.require_real_gpu) {
    co_return WithReason(
        ErrorReason::kGpuRequired,
        absl::FailedPreconditionError("require_real_gpu: a keyword search runs on the CPU"));
  }
  if (words) {
    CO_ASSIGN_OR_RETURN(const Execution ranked,
                        co_await RankByWords(workers, request, k, by_words_alone, options, out));
    AddExecution(ranked, out.ran.work);
  }
  for (std::vector<Hit>& hits : out.hits) {
    hits.resize(std::min(hits.size(), wanted));
    std::erase_if(hits, [&](const Hit& hit) { return hit.score < request.limit.min_score; });
  }
  co_return out;
}

}  // namespace tercet
