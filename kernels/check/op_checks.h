// Each op on seeded input, against a plain loop in double precision. The tests
// sweep these over many widths, and every device takes them at start-up.

#ifndef TERCET_KERNELS_CHECK_OP_CHECKS_H_
#define TERCET_KERNELS_CHECK_OP_CHECKS_H_

#include <string>

#include "absl/status/status.h"
#include "kernels/check/op_bench.h"

namespace tercet {

// A wrong answer is DATA_LOSS.
absl::Status CheckGatherTokens(OpBench& bench, int width);
absl::Status CheckMatMul(OpBench& bench, int width);
absl::Status CheckInt8MatMul(OpBench& bench, int width);  // Only the CPU has it.
absl::Status CheckBiasActivation(OpBench& bench, int width);
absl::Status CheckAddNorm(OpBench& bench, int width);
absl::Status CheckRotate(OpBench& bench, int half_head_size);
absl::Status CheckAttention(OpBench& bench, int head_size);
absl::Status CheckPool(OpBench& bench, int width);
absl::Status CheckTopK(OpBench& bench, int columns);
absl::Status CheckFillRandom(OpBench& bench, int count);
absl::Status CheckCompareTensors(OpBench& bench, int count);

// Against the lexer and the grammar run serially, on files of `copies` samples.
absl::Status CheckParseFiles(OpBench& bench, int copies);
// The source that it uses, with much of the grammar in it.
std::string SamplePython(int copies);

// All but ParseFiles, which not every server uses, in float32 and in `type`. If only the kernels
// for tensor cores answer wrongly, it turns those off on the device, and their twins serve.
absl::Status SelfTest(Device& device, DType type);

}  // namespace tercet

#endif  // TERCET_KERNELS_CHECK_OP_CHECKS_H_
