// Targets of assignment and `del`. They are parsed as expressions, then checked.

#ifndef TERCET_KERNELS_PYTHON_PARSE_TARGET_H_
#define TERCET_KERNELS_PYTHON_PARSE_TARGET_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

// One target of `for` or `as`. It takes no comparison, so it stops before `in`.
TERCET_HD inline void LineParser::Target() {
  if (At(TokenKind::kStar)) {
    Starred(false);
  } else {
    Operators(kBitOrLevel);
  }
  SetContext(nodes_.size() - 1, Tag::kStore);
}

// Recurses only into brackets, which the lexer bounds.
TERCET_HD inline void LineParser::SetContext(uint32_t index, Tag context) {
  if (failed()) return;
  Node& node = nodes_[index];
  const bool sequence = node.kind == NodeKind::kTuple || node.kind == NodeKind::kList ||
                        (node.kind == NodeKind::kStarred && context == Tag::kStore);
  if (!sequence && !IsSingleTarget(node)) {
    return Fail(FaultCode::kBadTarget, node.begin, static_cast<uint32_t>(node.kind));
  }
  node.tag = context;
  if (!sequence) return;
  for (uint32_t end = index; end > index + 1 - node.size; end -= nodes_[end - 1].size) {
    SetContext(end - 1, context);
  }
}

TERCET_HD inline bool LineParser::IsSingleTarget(const Node& node) const {
  return node.kind == NodeKind::kName || node.kind == NodeKind::kAttribute ||
         node.kind == NodeKind::kSubscript;
}

// CPython refuses `(a).b: int`, since its grammar takes `(a)` for the whole target and does not
// backtrack.
TERCET_HD inline bool LineParser::StartsWithGroupedTarget(Mark mark) {
  if (nodes_.back().begin != mark.begin) return false;
  // The largest subtree that starts the statement's nodes but not its text is the one in brackets.
  bool grouped_target = false;
  for (uint32_t i = mark.node; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (i + 1 - node.size != mark.node) continue;
    if (node.begin == mark.begin)
      return grouped_target && node.kind != NodeKind::kTuple &&
             node.kind != NodeKind::kGeneratorExp && text_[mark.begin] == '(';
    grouped_target = IsSingleTarget(node);
  }
  return false;
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_TARGET_H_
