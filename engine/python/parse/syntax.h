// A parsed file, and ways to walk it.

#ifndef TERCET_ENGINE_PYTHON_PARSE_SYNTAX_H_
#define TERCET_ENGINE_PYTHON_PARSE_SYNTAX_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {

// The values of folded constants, by the offset at which they begin.
using FoldedValues = absl::flat_hash_map<uint32_t, std::string>;

// Borrows all of its parts.
struct Syntax {
  std::string_view text;
  std::span<const Token> tokens;  // The tokens of the lines that parsed, then an ENDMARKER.
  std::span<const Node> nodes;
  bool ascii_names = false;  // No name needs normalising.
  const FoldedValues* folded = nullptr;

  const Node& module() const { return nodes.back(); }
  std::string_view Spelling(const Node& node) const {
    return text.substr(node.begin, node.end - node.begin);
  }
  std::string_view Spelling(const Token& token) const {
    return text.substr(token.begin, token.end - token.begin);
  }
};

// The first token that begins at or after `offset`. It is fastest for those near the front.
const Token* FindToken(std::span<const Token> tokens, uint32_t offset);

// The functions below find children by position, so a node must be in its tree's array, not a copy.

// The children in `field`, or all of them for kNone, in source order.
std::vector<const Node*> Children(const Node& parent, Field field = Field::kNone);
// The last child in that field, or null.
const Node* Child(const Node& parent, Field field);

// The statements in a compound statement's blocks, in source order. Those of `elif` clauses,
// handlers and cases are included, so a recursive walk goes no deeper than the indentation.
std::vector<const Node*> InnerStatements(const Syntax& syntax, const Node& parent);

constexpr bool IsFunction(const Node& node) {
  return node.kind == NodeKind::kFunctionDef || node.kind == NodeKind::kAsyncFunctionDef;
}
constexpr bool IsString(const Node& node) {
  return node.kind == NodeKind::kConstant && (node.tag == Tag::kStr || node.tag == Tag::kUStr);
}
// Whether a statement is only a string literal.
inline bool IsDocstring(const Node& node) {
  return node.kind == NodeKind::kExpr && IsString((&node)[-1]) &&
         (&node)[-1].origin == Origin::kTokens;
}

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_SYNTAX_H_
