#include "engine/python/parse/syntax.h"

#include <algorithm>

namespace tercet::python {

const Token* FindToken(std::span<const Token> tokens, uint32_t offset) {
  size_t end = 16;
  while (end < tokens.size() && tokens[end].begin < offset) end *= 4;
  const std::span<const Token> range = tokens.first(std::min(end, tokens.size() - 1));
  return tokens.data() +
         (std::ranges::lower_bound(range, offset, {}, &Token::begin) - range.begin());
}

std::vector<const Node*> Children(const Node& parent, Field field) {
  std::vector<const Node*> children;
  for (uint32_t back = 1; back < parent.size; back += (&parent - back)->size) {
    if (field == Field::kNone || (&parent - back)->field == field)
      children.push_back(&parent - back);
  }
  std::ranges::reverse(children);
  return children;
}

const Node* Child(const Node& parent, Field field) {
  for (uint32_t back = 1; back < parent.size; back += (&parent - back)->size) {
    if ((&parent - back)->field == field) return &parent - back;
  }
  return nullptr;
}

std::vector<const Node*> InnerStatements(const Syntax& syntax, const Node& parent) {
  std::vector<const Node*> statements;
  std::vector<const Node*> stack = Children(parent);
  for (std::ranges::reverse(stack); !stack.empty();) {
    const Node& node = *stack.back();
    stack.pop_back();
    const bool elif = node.kind == NodeKind::kIf && syntax.text[node.begin] == 'e';
    if (elif || node.kind == NodeKind::kExceptHandler || node.kind == NodeKind::kMatchCase) {
      const std::vector<const Node*> children = Children(node);
      stack.insert(stack.end(), children.rbegin(), children.rend());
    } else if (node.field == Field::kBody || node.field == Field::kOrelse ||
               node.field == Field::kFinalbody || node.field == Field::kCases) {
      statements.push_back(&node);
    }
  }
  return statements;
}

}  // namespace tercet::python
