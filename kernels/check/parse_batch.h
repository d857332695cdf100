// Runs ParseFiles on some texts, and compares its results with a serial parse.

#ifndef TERCET_KERNELS_CHECK_PARSE_BATCH_H_
#define TERCET_KERNELS_CHECK_PARSE_BATCH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/check/op_bench.h"

namespace tercet {

// The texts are decoded, and each ends with a newline. Returns each one's Handoff. Returns
// DATA_LOSS if a file that was not handed off differs, or if a valid file was handed off as an
// error.
absl::StatusOr<std::vector<Handoff>> ParseAndCompare(OpBench& bench,
                                                     const std::vector<std::string>& texts);

}  // namespace tercet

#endif  // TERCET_KERNELS_CHECK_PARSE_BATCH_H_
