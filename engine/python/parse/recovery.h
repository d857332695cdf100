// Parses a file that has errors, a logical line at a time, and keeps all that it can.

#ifndef TERCET_ENGINE_PYTHON_PARSE_RECOVERY_H_
#define TERCET_ENGINE_PYTHON_PARSE_RECOVERY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/python/parse/line_table.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {

inline constexpr size_t kMaxErrors = 1000;

// Deeper than CPython's own parser goes, and under 2 MiB of stack.
inline constexpr int kMaxDepth = 6500;

struct Recovered {
  bool needs_tokens = false;  // If this or needs_nodes is set, try again with more room.
  bool needs_nodes = false;
  uint32_t token_count = 0;
  uint32_t node_count = 0;
  // The error that CPython reports, then the others in source order.
  std::vector<Problem> problems;
  size_t omitted = 0;  // How many errors came after the first kMaxErrors.
  bool python2 = false;
};

// `first` is the error that CPython reports.
Recovered Recover(const LineTable& lines, Problem first, std::span<Token> tokens,
                  std::span<Node> nodes);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_RECOVERY_H_
