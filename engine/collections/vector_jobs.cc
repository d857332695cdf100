#include "engine/collections/vector_jobs.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "engine/collections/limits.h"
#include "engine/vectors/similarity.h"

namespace tercet {
namespace {

absl::Status CheckTextCount(const TextsOrVectors& inputs, const char* field) {
  return CheckLimit(field, inputs.texts.size(), "texts", kMaxCallInputs);
}

size_t BytesOf(const TextsOrVectors& inputs) {
  // With few dimensions, the bookkeeping for a row outweighs its vector.
  size_t bytes = inputs.vectors.bytes.size() + 64 * inputs.vectors.rows();
  // The 2048 is for its vector.
  for (const std::string& text : inputs.texts) bytes += text.size() + 2048;
  return bytes;
}

// Embeds the texts of `inputs`, or validates its vectors.
Async<absl::Status> EnsureVectors(Workers& workers, const std::string& model,
                                  TextsOrVectors& inputs, const char* field, const char* prompt,
                                  const CallContext& context, Executions& ran) {
  if (inputs.empty()) co_return Invalid(field, " has neither texts nor vectors");
  if (inputs.texts.empty())
    co_return co_await workers.Cpu("search").Once(context,
                                                  [&] { return inputs.vectors.Check(field); });
  if (!inputs.vectors.bytes.empty()) co_return Invalid(field, " has both texts and vectors");
  CO_ASSIGN_OR_RETURN(EmbedJob* const job, co_await workers.embedder.Named(model, context));
  EmbedRequest request;
  request.inputs.assign(inputs.texts.begin(), inputs.texts.end());
  request.prompt.name = prompt;
  CO_ASSIGN_OR_RETURN(Embedded embedded, co_await workers.embedder.Embed(
                                             *job, request,
                                             [&](size_t i, const absl::Status& why) {
                                               return Annotate(why, Cat(field, "[", i, "]"));
                                             },
                                             context));
  inputs.vectors = std::move(embedded.vectors);
  AddExecution(embedded.execution, ran.embedding);
  co_return CheckDimensions(inputs.vectors.dimensions);
}

absl::Status CheckSameDimensions(const Matrix& a, const char* a_name, const Matrix& b,
                                 const char* b_name) {
  if (a.dimensions == b.dimensions) return absl::OkStatus();
  return Invalid("the dimensions differ: ", a.dimensions, " in ", a_name, ", and ", b.dimensions,
                 " in ", b_name);
}

void SetWork(const Execution& work, Executions& ran) {
  ran.work = work;
  MarkIfMock(ran.embedding.implementation == Implementation::kMock, ran.work);
}

std::vector<const float*> RowsOf(const Matrix& matrix) {
  std::vector<const float*> rows(matrix.rows());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = matrix.row(i);
  return rows;
}

// Makes segments of the corpus's rows. A row's id is its index, padded with zeros so that ties are
// ordered by index.
std::vector<SegmentView> PartsOf(const Matrix& corpus, Range rows) {
  std::vector<std::string> ids(rows.size());
  std::vector<RecordView> records;
  const size_t bytes = corpus.dimensions * sizeof(float);
  for (size_t i = 0; i < rows.size(); ++i) {
    ids[i] = absl::StrCat(absl::Dec(rows.begin + i, absl::kZeroPad10));
    records.push_back(
        {.id = ids[i],
         .vector = std::string_view(corpus.bytes).substr((rows.begin + i) * bytes, bytes)});
  }
  Snapshot piece = {{.dimensions = corpus.dimensions}, {}};
  piece.Append(records);
  return std::move(piece.parts);
}

}  // namespace

absl::Status HitLimit::Check() const {
  if (k < 0) return Invalid("k must not be negative");
  return std::isnan(min_score) ? Invalid("min_score must be a number") : absl::OkStatus();
}

Async<absl::StatusOr<SimilarityResult>> Similarity(Workers& workers, SimilarityRequest& request,
                                                   const CallContext& context) {
  CO_RETURN_IF_ERROR(CheckTextCount(request.rows, "rows"));
  CO_RETURN_IF_ERROR(CheckTextCount(request.columns, "columns"));
  TextsOrVectors& columns = request.columns.empty() ? request.rows : request.columns;
  const size_t bytes = request.rows.count() * columns.count() * sizeof(float);
  CO_RETURN_IF_ERROR(CheckResultSize(bytes, "send fewer rows, or use TopK"));
  CO_RETURN_IF_ERROR(context.Charge(BytesOf(request.rows) + BytesOf(request.columns) + bytes));
  SimilarityResult out;
  CO_RETURN_IF_ERROR(co_await EnsureVectors(workers, request.model, request.rows, "rows",
                                            "document", context, out.ran));
  if (&columns != &request.rows)
    CO_RETURN_IF_ERROR(co_await EnsureVectors(workers, request.model, columns, "columns",
                                              "document", context, out.ran));
  CO_RETURN_IF_ERROR(CheckSameDimensions(request.rows.vectors, "rows", columns.vectors, "columns"));
  out.scores.dimensions = columns.vectors.rows();
  out.scores.bytes.resize(bytes);
  CO_ASSIGN_OR_RETURN(const Execution work,
                      co_await ComputeCosines(request.rows.vectors, columns.vectors,
                                              workers.similarity, context, out.scores));
  SetWork(work, out.ran);
  co_return out;
}

Async<absl::StatusOr<TopKResult>> FindTopK(Workers& workers, TopKRequest& request,
                                           const CallContext& context) {
  CO_RETURN_IF_ERROR(request.limit.Check());
  CO_RETURN_IF_ERROR(CheckLimit("queries", request.queries.count(), "items", kMaxCallInputs));
  CO_RETURN_IF_ERROR(CheckTextCount(request.corpus, "corpus"));
  const size_t k = request.limit.Count(request.corpus.count());
  const size_t bytes = request.queries.count() * k * sizeof(Hit);
  CO_RETURN_IF_ERROR(CheckResultSize(bytes, "send fewer queries, or lower k"));
  CO_RETURN_IF_ERROR(
      context.Charge(BytesOf(request.queries) + 2 * BytesOf(request.corpus) + bytes + bytes / 4));
  TopKResult out;
  CO_RETURN_IF_ERROR(co_await EnsureVectors(workers, request.model, request.queries, "queries",
                                            "query", context, out.ran));
  CO_RETURN_IF_ERROR(co_await EnsureVectors(workers, request.model, request.corpus, "corpus",
                                            "document", context, out.ran));
  const Matrix& corpus = request.corpus.vectors;
  CO_RETURN_IF_ERROR(CheckSameDimensions(request.queries.vectors, "queries", corpus, "corpus"));

  const Pieces pieces = {corpus.rows(), 1 << 13};
  std::vector<std::vector<SegmentView>> parts(pieces.number());
  CO_RETURN_IF_ERROR(co_await workers.Cpu("search").ForEachIndex(
      parts.size(), context, [&](size_t i) { parts[i] = PartsOf(corpus, pieces[i]); }));
  Snapshot snapshot;
  snapshot.info.dimensions = corpus.dimensions;
  snapshot.info.items = static_cast<int64_t>(corpus.rows());
  for (const std::vector<SegmentView>& some : parts)
    snapshot.parts.insert(snapshot.parts.end(), some.begin(), some.end());
  const std::vector<const float*> queries = RowsOf(request.queries.vectors);
  CO_ASSIGN_OR_RETURN(
      const Ranking ranking,
      co_await workers.scan.Scan(snapshot, queries, k, request.limit.min_score, context,
                                 IsBusBound(queries.size(), corpus.rows())));
  out.indices.reserve(queries.size() * k);
  out.scores.reserve(queries.size() * k);
  for (const std::vector<Hit>& hits : ranking.hits) {
    out.counts.push_back(static_cast<int32_t>(hits.size()));
    for (const Hit& hit : hits) {
      std::ignore = absl::SimpleAtoi(ToAbsl(hit.item.id()), &out.indices.emplace_back());
      out.scores.push_back(hit.score);
    }
  }
  SetWork(ranking.execution, out.ran);
  co_return out;
}

Async<absl::StatusOr<KMeansResult>> KMeans(Workers& workers, KMeansRequest& request,
                                           const CallContext& context) {
  CO_RETURN_IF_ERROR(CheckTextCount(request.points, "points"));
  CO_RETURN_IF_ERROR(context.Charge(BytesOf(request.points) * 5 / 4));
  KMeansResult out;
  CO_RETURN_IF_ERROR(co_await EnsureVectors(workers, request.model, request.points, "points",
                                            "document", context, out.ran));
  const std::vector<std::string_view> texts(request.points.texts.begin(),
                                            request.points.texts.end());
  const Matrix& points = request.points.vectors;
  CO_ASSIGN_OR_RETURN(out.clusters,
                      co_await ClusterAndName(workers, RowsOf(points), points.dimensions, texts,
                                              request.settings, context));
  SetWork(out.clusters.clustering.execution, out.ran);
  co_return out;
}

}  // namespace tercet
