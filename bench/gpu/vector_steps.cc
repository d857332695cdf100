// The steps for search and k-means. The GPU's results must equal the CPU pool's, bit for bit.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "base/status.h"
#include "bench/gpu/step.h"
#include "engine/vectors/k_means.h"

namespace tercet::bench {
namespace {

constexpr size_t kDimensions = 384;

// Like embeddings, the vectors share a direction and lie around topics.
Matrix SeededVectors(size_t count, uint64_t seed) {
  constexpr size_t kTopics = 1000;
  std::vector<float> topics(kTopics * kDimensions);
  FillUniform(topics, 0.7F, 0);
  Matrix matrix = {kDimensions, std::string(count * kDimensions * sizeof(float), '\0')};
  FillUniform({matrix.row(0), count * kDimensions}, 1, seed);
  for (size_t row = 0; row < count; ++row) {
    const float* topic = &topics[(seed + row) % kTopics * kDimensions];
    for (size_t i = 0; i < kDimensions; ++i) matrix.row(row)[i] += topic[i] + 0.5F;
  }
  return matrix;
}

std::vector<const float*> Rows(const Matrix& matrix) {
  std::vector<const float*> rows(matrix.rows());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = matrix.row(i);
  return rows;
}

absl::StatusOr<Snapshot> SeededCollection(Engine& engine, size_t count, size_t segment_rows) {
  const Pieces pieces = {count, segment_rows};
  std::vector<Snapshot> parts(pieces.number(), {{.dimensions = kDimensions}});
  const CallContext context;
  RETURN_IF_ERROR(
      BlockOn(engine.workers().Cpu("search").ForEachIndex(parts.size(), context, [&](size_t i) {
        const Matrix vectors = SeededVectors(pieces[i].size(), 1000 + i);
        const size_t bytes = kDimensions * sizeof(float);
        std::vector<std::string> ids(vectors.rows());
        std::vector<RecordView> records;
        for (size_t row = 0; row < ids.size(); ++row) {
          ids[row] = Cat(pieces[i].begin + row);
          records.push_back({.id = ids[row], .vector = {&vectors.bytes[row * bytes], bytes}});
        }
        parts[i].Append(records);
      })));
  Snapshot all = {{.dimensions = kDimensions}};
  for (const Snapshot& one : parts)
    all.parts.insert(all.parts.end(), one.parts.begin(), one.parts.end());
  all.Recount();
  return all;
}

template <typename Values, typename Same = std::equal_to<>>
double ShareThatIsSame(const Values& a, const Values& b, Same same = {}) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), same) /
         static_cast<double>(a.size());
}

bool SameHits(const std::vector<Hit>& a, const std::vector<Hit>& b) {
  return std::ranges::equal(
      a, b, [](const Hit& x, const Hit& y) { return x.item == y.item && x.score == y.score; });
}

}  // namespace

absl::Status MeasureSearch(const Step& step) {
  ASSIGN_OR_RETURN(const auto gpu, step.Start(Side::kGpu));
  ASSIGN_OR_RETURN(const auto cpu, step.Start(Side::kCpu));
  const size_t count = step.Size(2'000'000, 1000);
  ASSIGN_OR_RETURN(const Snapshot whole, SeededCollection(*cpu, count, step.Size(16384, 300)));
  Snapshot on_gpu = whole;
  if (step.planted) on_gpu.parts.pop_back();
  const Matrix queries = SeededVectors(step.Size(256, 20), 1);
  const std::vector<const float*> rows = Rows(queries);
  const CallContext context = {.priority = Priority::kInteractive};
  absl::Status checks;
  for (const size_t at_once : {size_t{1}, rows.size()}) {
    const std::string work = Cat("Top 10 of ", count, ", ", at_once, " at a time");
    Ranking found[2];
    for (const Side side : {Side::kGpu, Side::kCpu}) {
      const bool first = side == Side::kGpu;
      Ranking& out = found[first ? 0 : 1];
      const CallContext& how = at_once == 1 ? context : CallContext();
      ASSIGN_OR_RETURN(
          const double seconds, step.Time(at_once == 1 ? 51 : 5, [&]() -> absl::Status {
            ASSIGN_OR_RETURN(
                out, BlockOn((first ? gpu : cpu)
                                 ->workers()
                                 .scan.Scan(first ? on_gpu : whole, std::span(rows).first(at_once),
                                            10, -HUGE_VALF, how)));
            return CheckRanOn(side, out.execution);
          }));
      step.RecordTime(work, side, seconds, static_cast<double>(at_once), "queries");
    }
    checks.Update(step.Check(work, "share of queries with the CPU pool's hits",
                             ShareThatIsSame(found[0].hits, found[1].hits, SameHits), 1));
  }
  return checks;
}

absl::Status MeasureKMeans(const Step& step) {
  const Matrix points = SeededVectors(step.Size(500'000, 300), 1);
  const auto k = static_cast<int64_t>(step.Size(1024, 6));
  const auto rounds = static_cast<int64_t>(step.Size(20, 2));
  const std::string work = Cat("k-means, ", points.rows(), " points, k = ", k);
  const CallContext context;
  Clustering found[2];
  for (const Side side : {Side::kGpu, Side::kCpu}) {
    ASSIGN_OR_RETURN(const auto engine, step.Start(side));
    Clustering& out = found[side == Side::kGpu ? 0 : 1];
    const KMeansSettings settings = {
        .k = k, .max_rounds = step.planted && side == Side::kGpu ? 1 : rounds, .tolerance = 0};
    Workers& workers = engine->workers();
    ASSIGN_OR_RETURN(const double seconds, step.Time(1, [&]() -> absl::Status {
      ASSIGN_OR_RETURN(out, BlockOn(RunKMeans(Rows(points), kDimensions, settings,
                                              workers.Cpu("kmeans"), workers.assign, context)));
      return CheckRanOn(side, out.execution);
    }));
    step.RecordTime(work, side, seconds, 1, "runs");
  }
  step.Record("shapes", work,
              JsonObject().Add("points", points.rows()).Add("k", k).Add("rounds", found[0].rounds));
  absl::Status checks = step.Check(work, "share of labels that are the CPU pool's",
                                   ShareThatIsSame(found[0].labels, found[1].labels), 1);
  checks.Update(step.Check(work, "share of distances that are the CPU pool's",
                           ShareThatIsSame(found[0].distances, found[1].distances), 1));
  return checks;
}

}  // namespace tercet::bench
