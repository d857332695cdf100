// The steps whose input must cross the bus for every call: parsing, and comparing tensors.

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/status.h"
#include "bench/gpu/step.h"

namespace tercet::bench {
namespace {

using Parsed = std::vector<Result<python::ParsedFile>>;

absl::StatusOr<Parsed> Parse(Engine& engine, ParseRequest request) {
  const CallContext context;
  return BlockOn(engine.Parse(request, context));
}

// A run uses up its request, so each has a copy that is made before the clock starts.
template <typename Request, typename Run>
absl::StatusOr<double> TimeCopies(const Step& step, const Request& request, const Run& run) {
  constexpr size_t kRuns = 5;
  std::vector<Request> copies(kRuns + 1, request);
  return step.Time(kRuns, [&, next = size_t{0}]() mutable { return run(copies[next++]); });
}

// What a server finds at start-up. It is 0 if the GPU never wins.
absl::Status RecordCrossover(const Step& step, std::string_view work) {
  ASSIGN_OR_RETURN(const auto engine, Engine::Create({.device = DeviceChoice::kCuda}));
  const size_t bytes = engine->Status().parse.crossover_bytes.value_or(0);
  step.Record("crossovers", work, JsonObject().Add("bytes", static_cast<int64_t>(bytes)));
  return absl::OkStatus();
}

}  // namespace

absl::Status MeasureParse(const Step& step) {
  ASSIGN_OR_RETURN(const std::vector<std::string> files, step.ReadSources());
  ASSIGN_OR_RETURN(const auto gpu, step.Start(Side::kGpu, {.parse = {ParseDevice::kGpu}}));
  ASSIGN_OR_RETURN(const auto cpu, step.Start(Side::kCpu));
  ParseRequest request;
  const std::string work = Cat("Parse, ", step.Size(64, 1), " MB");
  size_t bytes = 0;
  for (; bytes < step.Size(64'000'000, 1'000'000); bytes += request.files.back().bytes.size())
    request.files.push_back({files[request.files.size() % files.size()]});
  for (const Side side : {Side::kGpu, Side::kCpu}) {
    ASSIGN_OR_RETURN(const double seconds, TimeCopies(step, request, [&](ParseRequest& copy) {
                       return Parse(side == Side::kGpu ? *gpu : *cpu, std::move(copy)).status();
                     }));
    step.RecordTime(work, side, seconds, static_cast<double>(bytes) / 1e6, "MB");
  }

  request.files.resize(std::min(request.files.size(), files.size()));
  request.options.dump = true;
  ASSIGN_OR_RETURN(const Parsed expected, Parse(*cpu, request));
  // A syntax error changes a file's tree, and takes the file off the GPU.
  for (size_t i = 0; step.planted && i < request.files.size(); i += 2)
    request.files[i].bytes += "\n)\n";
  ASSIGN_OR_RETURN(const Parsed found, Parse(*gpu, request));
  double same = 0;
  double on_gpu = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    same += found[i].status.ok() && found[i].value.dump == expected[i].value.dump ? 1 : 0;
    on_gpu += CheckRanOn(Side::kGpu, found[i].execution).ok() ? 1 : 0;
  }
  const auto count = static_cast<double>(found.size());
  absl::Status checks = step.Check(work, "share of trees that are the CPU pool's", same / count, 1);
  checks.Update(step.Check(work, "share of files that stayed on the GPU", on_gpu / count, 0.9));
  if (!step.simulated) checks.Update(RecordCrossover(step, work));
  return checks;
}

absl::Status MeasureCompare(const Step& step) {
  const size_t count = step.Size(1 << 24, 1 << 15);
  std::vector<float> values(count);
  FillUniform(values, 1, 1);
  const auto tensor = [&] {
    return Tensor{DType::kFloat32,
                  {static_cast<int64_t>(count)},
                  {reinterpret_cast<const char*>(values.data()), count * sizeof(float)}};
  };
  const Tensor expected = tensor();
  for (size_t i = 0; i < count; i += 1024) values[i] += 1;
  const std::string work = Cat("Comparing two tensors of ", count);
  absl::Status checks;
  for (const Side side : {Side::kCpu, Side::kGpu}) {
    if (step.planted && side == Side::kGpu) values[1] += 1;
    ASSIGN_OR_RETURN(const auto engine, step.Start(side));
    const CallContext context = {.require_real_gpu = side == Side::kGpu && !step.simulated};
    uint64_t mismatches = 0;
    ASSIGN_OR_RETURN(const double seconds,
                     TimeCopies(step, VerifyRequest{{{expected, tensor()}}},
                                [&](VerifyRequest& copy) -> absl::Status {
                                  ASSIGN_OR_RETURN(const auto results,
                                                   BlockOn(engine->Verify(copy, context)));
                                  mismatches = results[0].value.mismatches;
                                  return CheckRanOn(side, results[0].execution);
                                }));
    step.RecordTime(work, side, seconds, 1, "pairs");
    if (side == Side::kGpu)
      checks = step.Check(work, "the count of mismatches is right",
                          mismatches == count / 1024 ? 1 : 0, 1);
  }
  return checks;
}

}  // namespace tercet::bench
