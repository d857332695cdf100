// Times the engine's comparison of one pair of tensors, for verify_benchmark.py.
//
//   compare_bench EXPECTED ACTUAL
//
// The files hold raw float32. It prints the seconds from the call to its result, and the number of
// mismatches.

#include <chrono>
#include <cstdio>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "engine/engine.h"

namespace tercet {
namespace {

absl::StatusOr<Tensor> Load(const char* path) {
  ASSIGN_OR_RETURN(std::string data, ReadFile(path));
  return Tensor{
      DType::kFloat32, {static_cast<int64_t>(data.size() / sizeof(float))}, std::move(data)};
}

absl::Status TimeComparison(char** argv) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine,
                   Engine::Create({.device = DeviceChoice::kCpu}));
  VerifyRequest request = {std::vector<VerifyCase>(1),
                           {.preset = Preset::kNumpy, .relative = 1e-5}};
  ASSIGN_OR_RETURN(request.cases[0].expected, Load(argv[1]));
  ASSIGN_OR_RETURN(request.cases[0].actual, Load(argv[2]));
  const CallContext context;
  const Clock::time_point start = Clock::now();
  ASSIGN_OR_RETURN(const auto results, BlockOn(engine->Verify(request, context)));
  const std::chrono::duration<double> seconds = Clock::now() - start;
  RETURN_IF_ERROR(results[0].status);
  std::puts(Cat(seconds.count(), " ", results[0].value.mismatches).c_str());
  return absl::OkStatus();
}

}  // namespace

}  // namespace tercet

int main(int argc, char** argv) {
  const absl::Status status = argc == 3 ? tercet::TimeComparison(argv)
                                        : tercet::Invalid("usage: compare_bench EXPECTED ACTUAL");
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
