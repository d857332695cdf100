// Measures the most that the GPU computes and moves in a second, to hold each op against.

#include <memory>
#include <vector>

#include "base/status.h"
#include "bench/gpu/step.h"
#include "kernels/backends.h"
#include "kernels/check/op_bench.h"

namespace tercet::bench {

absl::Status MeasurePeaks(const Step& step) {
  ASSIGN_OR_RETURN(const Gpus gpus, step.simulated ? OpenSimulatedGpus() : OpenCudaGpus(""));
  Device& device = *gpus.devices[0];
  const auto side = static_cast<int>(step.Size(8192, 64));
  const size_t count = size_t{1} * side * side;
  // Zeros would draw less power, and so run faster than real data.
  std::vector<float> values(count);
  FillUniform(values, 1, 1);
  OpBench bench(device, DType::kFloat16);
  void* const x = bench.UploadTyped(values);
  void* const y = bench.UploadTyped(values);
  void* const out = bench.Output(2 * count);
  RETURN_IF_ERROR(bench.Finish());
  ASSIGN_OR_RETURN(const std::unique_ptr<Stream> stream, device.NewStream());
  const auto seconds_of = [&](const Op& op) -> absl::StatusOr<double> {
    const size_t repeats = step.Size(50, 1);
    ASSIGN_OR_RETURN(const double seconds, step.Time(5, [&] {
      for (size_t i = 0; i < repeats; ++i) stream->Enqueue(op);
      return stream->Finish(Clock::now() + device.timeout());
    }));
    return seconds / static_cast<double>(repeats);
  };
  ASSIGN_OR_RETURN(const double product,
                   seconds_of(MatMul{x, y, side, side, side, out, DType::kFloat16}));
  ASSIGN_OR_RETURN(const double copy, seconds_of(BiasActivation{x, y, side, side, Activation::kNone,
                                                                out, DType::kFloat16}));
  step.Record("peaks", device.info().name,
              JsonObject()
                  .Add("operations", 2.0 * static_cast<double>(count) * side / product)
                  .Add("bytes", 4.0 * static_cast<double>(count) / copy));
  return absl::OkStatus();
}

}  // namespace tercet::bench
