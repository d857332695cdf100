// The indentation of the open blocks.

#ifndef TERCET_KERNELS_PYTHON_INDENT_STACK_H_
#define TERCET_KERNELS_PYTHON_INDENT_STACK_H_

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/python/fault.h"

namespace tercet::python {

inline constexpr int kMaxBlocks = 100;  // CPython's limit.

struct Indent {
  uint32_t column;      // With tab stops at 8.
  uint32_t alt_column;  // With tabs of width 1; the two must agree on order.
};

class IndentStack {
 public:
  TERCET_HD IndentStack() { levels_[0] = {0, 0}; }

  TERCET_HD int depth() const { return depth_; }

  // Opens a block, or closes some, to match a line's indentation. A fault changes nothing.
  TERCET_HD FaultCode MoveTo(Indent indent) {
    if (indent.column > levels_[depth_].column) {
      if (depth_ + 1 >= kMaxBlocks) return FaultCode::kBlocksTooDeep;
      if (indent.alt_column <= levels_[depth_].alt_column) return FaultCode::kMixedTabs;
      levels_[++depth_] = indent;
      return FaultCode::kNone;
    }
    int level = depth_;
    while (indent.column < levels_[level].column) --level;
    if (indent.column != levels_[level].column) return FaultCode::kBadDedent;
    if (indent.alt_column != levels_[level].alt_column) return FaultCode::kMixedTabs;
    depth_ = level;
    return FaultCode::kNone;
  }

 private:
  int depth_ = 0;
  Indent levels_[kMaxBlocks];
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_INDENT_STACK_H_
