// The steps for transformers: bulk work, a lone query, and the share of each op.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "bench/gpu/seeded_model.h"
#include "bench/gpu/step.h"

namespace tercet::bench {
namespace {

using Inputs = std::vector<std::vector<int32_t>>;

constexpr double kLeastCosine = 0.9999;
constexpr double kLeastAgreement = 0.98;  // Scores have a deviation of about 0.6.

struct Workload {
  std::string name;
  Inputs inputs;
  const char* unit;
  size_t runs;
};

Inputs RandomIds(const std::vector<size_t>& lengths) {
  std::minstd_rand random;
  Inputs inputs;
  for (const size_t length : lengths) {
    for (int32_t& id : inputs.emplace_back(length))
      id = static_cast<int32_t>(5 + random() % (kSeededVocabulary - 5));
  }
  return inputs;
}

// The lengths of `count` real functions, at three bytes a token.
absl::StatusOr<std::vector<size_t>> FunctionLengths(const Step& step, size_t count, size_t most) {
  ASSIGN_OR_RETURN(const std::vector<std::string> files, step.ReadSources());
  std::vector<size_t> lengths;
  for (size_t i = 0; lengths.size() < count; ++i) {
    for (const absl::string_view function : absl::StrSplit(files[i % files.size()], "def "))
      lengths.push_back(std::min(function.size() / 3 + 2, most));
  }
  lengths.resize(count);
  return lengths;
}

// Returns the vectors, or a cross-encoder's scores, back to back.
absl::StatusOr<std::string> Embed(Engine& engine, Side side,
                                  std::span<const Inputs::value_type> inputs) {
  EmbedRequest request = {.inputs = {inputs.begin(), inputs.end()}, .normalize = true};
  if (engine.Models()[0].info.scores_pairs) {
    request.query = "";  // The ids hold both texts.
    request.normalize = false;
  }
  const CallContext context;
  ASSIGN_OR_RETURN(const auto results, BlockOn(engine.Embed(request, context)));
  std::string vectors;
  vectors.reserve(results.size() * results[0].value.vector.size());
  for (const Result<Embedding>& result : results) {
    RETURN_IF_ERROR(result.status);
    RETURN_IF_ERROR(CheckRanOn(side, result.execution));
    vectors += result.value.vector;
  }
  return vectors;
}

double LeastCosine(const Matrix& some, const Matrix& all) {
  double least = 1;
  for (size_t i = 0; i < some.rows(); ++i)
    least = std::min(least, Dot(some.row(i), all.row(i), all.dimensions));
  return least;
}

double LeastAgreement(const Matrix& some, const Matrix& all) {
  double least = 1;
  for (size_t i = 0; i < some.rows(); ++i)
    least = std::min(least, 1.0 - std::abs(*some.row(i) - *all.row(i)));
  return least;
}

// Leaves the inputs and the GPU's vectors for beside_pytorch.py.
absl::Status Share(const std::string& stem, const Workload& work, const Matrix& vectors) {
  std::vector<std::string> rows;
  for (const auto& ids : work.inputs) rows.push_back(Cat("[", absl::StrJoin(ids, ","), "]"));
  JsonObject json;
  json.Add("work", work.name).Add("unit", work.unit).AddArray("inputs", rows);
  RETURN_IF_ERROR(WriteFile(stem + ".inputs", json.Finish()));
  return WriteFile(stem + ".vectors", vectors.bytes);
}

// Times `query`, 20 ms apart, while two callers keep the GPU full of `bulk`.
absl::Status TimeBehindBulk(const Step& step, Engine& gpu, const Workload& query,
                            const Workload& bulk) {
  std::atomic<bool> done = false;
  const auto flood = [&] {
    absl::Status status;
    while (status.ok() && !done) status = Embed(gpu, Side::kGpu, bulk.inputs).status();
    return status;
  };
  std::future<absl::Status> floods[] = {std::async(std::launch::async, flood),
                                        std::async(std::launch::async, flood)};
  absl::Status status;
  std::vector<double> times(step.Size(100, 1));
  for (double& seconds : times) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const Clock::time_point start = Clock::now();
    status.Update(Embed(gpu, Side::kGpu, query.inputs).status());
    seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }
  done = true;
  for (auto& one : floods) status.Update(one.get());
  RETURN_IF_ERROR(status);
  std::ranges::sort(times);
  step.RecordTime(query.name + " behind bulk work", Side::kGpu, times[times.size() / 2], 1,
                  query.unit);
  step.RecordTime(query.name + " behind bulk work, p95", Side::kGpu, times[times.size() * 95 / 100],
                  1, query.unit);
  return absl::OkStatus();
}

// It uses one worker, since the ops of two would each be timed with the other's waits.
absl::Status ProfileOps(const Step& step, const std::string& model, const Workload& work) {
  ASSIGN_OR_RETURN(const auto gpu, step.Start(Side::kGpu, {.gpu_workers = 1, .models = {model}}));
  const std::vector<DeviceStatus::OpTime> before = gpu->Status().devices[1].ops;
  RETURN_IF_ERROR(
      step.Time(work.runs, [&] { return Embed(*gpu, Side::kGpu, work.inputs).status(); }).status());
  const std::vector<DeviceStatus::OpTime> after = gpu->Status().devices[1].ops;
  for (size_t i = 0; i < after.size(); ++i) {
    if (after[i].seconds == before[i].seconds) continue;
    step.Record("ops", work.name,
                JsonObject()
                    .Add("op", after[i].name)
                    .Add("seconds", after[i].seconds - before[i].seconds)
                    .Add("operations", after[i].operations - before[i].operations)
                    .Add("bytes", after[i].bytes - before[i].bytes));
  }
  return absl::OkStatus();
}

absl::Status MeasureModel(const Step& step, const std::string& name, const ModelShape& shape,
                          size_t chunks) {
  const std::string model = Cat(step.folder, "/", name);
  const std::string gpu_model = step.planted ? model + "-planted" : model;
  RETURN_IF_ERROR(WriteSeededModel(shape, false, model));
  if (step.planted) RETURN_IF_ERROR(WriteSeededModel(shape, true, gpu_model));
  const size_t longest = step.Size(shape.max_tokens, 140);
  ASSIGN_OR_RETURN(const auto lengths, FunctionLengths(step, step.Size(4 * chunks, 2), longest));
  const Workload works[] = {
      {Cat(name, ", chunks of ", longest, " tokens"),
       RandomIds(std::vector(step.Size(chunks, 1), longest)), "chunks", 5},
      {name + ", real functions' lengths", RandomIds(lengths), "functions", 5},
      {name + ", a query of 16 tokens", RandomIds({16}), "queries", 51}};
  ASSIGN_OR_RETURN(auto gpu, step.Start(Side::kGpu, {.models = {gpu_model}}));
  ASSIGN_OR_RETURN(const auto cpu, step.Start(Side::kCpu, {.models = {model}}));
  absl::Status checks;
  for (const Workload& work : works) {
    Matrix vectors[2];
    for (const Side side : {Side::kGpu, Side::kCpu}) {
      const bool on_gpu = side == Side::kGpu;
      // The CPU pool would take minutes over all of them.
      const auto inputs =
          std::span(work.inputs).first((work.inputs.size() - 1) / (on_gpu ? 1 : 64) + 1);
      Matrix& out = vectors[on_gpu ? 0 : 1];
      out.dimensions = shape.cross_encoder ? 1 : shape.width;
      ASSIGN_OR_RETURN(const double seconds,
                       step.Time(on_gpu ? work.runs : work.runs / 5, [&]() -> absl::Status {
                         ASSIGN_OR_RETURN(out.bytes, Embed(on_gpu ? *gpu : *cpu, side, inputs));
                         return absl::OkStatus();
                       }));
      step.RecordTime(work.name, side, seconds, static_cast<double>(inputs.size()), work.unit);
    }
    checks.Update(shape.cross_encoder
                      ? step.Check(work.name, "1 less the largest difference from the CPU pool",
                                   LeastAgreement(vectors[1], vectors[0]), kLeastAgreement)
                      : step.Check(work.name, "least cosine to the CPU pool",
                                   LeastCosine(vectors[1], vectors[0]), kLeastCosine));
    RETURN_IF_ERROR(Share(Cat(model, "/", &work - works), work, vectors[0]));
  }
  checks.Update(TimeBehindBulk(step, *gpu, works[2], works[0]));
  gpu.reset();
  checks.Update(ProfileOps(step, model, works[0]));
  return checks;
}

}  // namespace

absl::Status MeasureMiniLm(const Step& step) {
  return MeasureModel(step, "MiniLM", {false, step.simulated ? 2 : 6, 384, 1536, 256}, 8192);
}

absl::Status MeasureReranker(const Step& step) {
  return MeasureModel(step, "MiniLM-reranker",
                      {false, step.simulated ? 2 : 6, 384, 1536, 512, /*cross_encoder=*/true},
                      2048);
}

absl::Status MeasureModernBert(const Step& step) {
  return MeasureModel(step, "ModernBERT-base", {true, step.simulated ? 2 : 22, 768, 1152, 512},
                      1024);
}

}  // namespace tercet::bench
