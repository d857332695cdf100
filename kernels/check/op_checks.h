// Checks each op on seeded input, against a plain loop in double precision. The tests run these
// checks over many widths, and every device runs them at start-up.

#ifndef TERCET_KERNELS_CHECK_OP_CHECKS_H_
#define TERCET_KERNELS_CHECK_OP_CHECKS_H_

#include <string>

#include "absl/status/status.h"
#include "kernels/check/op_bench.h"

namespace tercet {

// A wrong answer is DATA_LOSS.
absl::Status CheckGatherTokens(OpBench& bench, int width);
absl::Status CheckMatMul(OpBench& bench, int width);
absl::Status CheckBFloatMatMul(OpBench& bench, int width);
absl::Status CheckInt8MatMul(OpBench& bench, int width);  // Only the CPU has it.
absl::Status CheckBiasActivation(OpBench& bench, int width);
absl::Status CheckAddNorm(OpBench& bench, int width);
absl::Status CheckRotate(OpBench& bench, int half_head_size);
absl::Status CheckAttention(OpBench& bench, int head_size);
absl::Status CheckPool(OpBench& bench, int width);
absl::Status CheckTopK(OpBench& bench, int dimensions);    // Only a GPU has it,
absl::Status CheckKMeans(OpBench& bench, int dimensions);  // and this.
absl::Status CheckFillRandom(OpBench& bench, int count);
absl::Status CheckCompareTensors(OpBench& bench, int count);

// Checks against a serial parse, on files made of `copies` samples.
absl::Status CheckParseFiles(OpBench& bench, int copies);

// Checks every op in float32 and in `type`, except ParseFiles, which not every server uses. On a
// GPU, a wrong answer in an op that only one job needs disables that job, and is no error. If only
// the tensor-core kernels are wrong, it disables those instead.
absl::Status SelfTest(Device& device, DType type);

}  // namespace tercet

#endif  // TERCET_KERNELS_CHECK_OP_CHECKS_H_
