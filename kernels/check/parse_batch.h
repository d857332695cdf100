// Runs ParseFiles on some texts, and holds it against the lexer and the grammar run serially.

#ifndef TERCET_KERNELS_CHECK_PARSE_BATCH_H_
#define TERCET_KERNELS_CHECK_PARSE_BATCH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/check/op_bench.h"

namespace tercet {

// The texts are as the Lexer wants them. Returns each one's handoff. It is DATA_LOSS if a file
// that was not handed off differs, or a valid one was handed off as an error.
absl::StatusOr<std::vector<Handoff>> ParseAndCompare(OpBench& bench,
                                                     const std::vector<std::string>& texts);

}  // namespace tercet

#endif  // TERCET_KERNELS_CHECK_PARSE_BATCH_H_
