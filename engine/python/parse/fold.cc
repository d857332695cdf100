#include "engine/python/parse/fold.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/checkpoint.h"
#include "engine/python/parse/arithmetic.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

std::optional<Literal> LiteralOf(const Syntax& syntax, const Node& node) {
  Checkpoint();
  const bool usable =
      node.tag == Tag::kInt || node.tag == Tag::kFloat || node.tag == Tag::kBytes || IsString(node);
  if (node.kind != NodeKind::kConstant || !usable) return std::nullopt;
  if (node.origin != Origin::kFolded && node.end - node.begin > kMaxFoldedSize) return std::nullopt;
  return Literal{IsString(node) ? Tag::kStr : node.tag, ValueOf(syntax, node)};
}

// `last` is the operator's last operand, in its new place.
std::optional<Literal> Evaluate(const Syntax& syntax, const Node& op, const Node* last) {
  const std::optional<Literal> right = LiteralOf(syntax, *last);
  if (!right) return std::nullopt;
  if (op.kind == NodeKind::kUnaryOp) return ApplyUnary(op.tag, *right);
  const std::optional<Literal> left = LiteralOf(syntax, last[-1]);
  return left ? ApplyBinary(op.tag, *left, *right) : std::nullopt;
}

}  // namespace

void FoldConstants(Syntax& syntax, std::span<Node> nodes, FoldedValues& values) {
  syntax.folded = &values;
  // A few bytes of source can ask for kilobytes, so the file as a whole has a limit too.
  int64_t budget = 8 * static_cast<int64_t>(syntax.text.size()) + (1 << 20);
  std::vector<uint32_t> places(nodes.size());  // Where each leaf has moved to.
  uint32_t size = 0;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    Node node = nodes[i];
    places[i] = size;
    const uint32_t first = places[i + 1 - node.size];
    const bool is_operator = node.kind == NodeKind::kBinOp || node.kind == NodeKind::kUnaryOp;
    if (std::optional<Literal> result =
            is_operator && budget > 0 ? Evaluate(syntax, node, &nodes[size - 1]) : std::nullopt) {
      for (; size > first; --size) values.erase(nodes[size - 1].begin);
      budget -= std::ssize(result->value);
      node = {NodeKind::kConstant, node.field, result->type, Origin::kFolded, 1,
              node.begin,          node.end};
      values[node.begin] = std::move(result->value);
    }
    node.size = size - first + 1;
    nodes[size++] = node;
  }
  syntax.nodes = nodes.first(size);
}

}  // namespace tercet::python
