#include "engine/python/parse/check_tree.h"

#include <algorithm>
#include <bitset>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/schema.h"

namespace tercet::python {
namespace {

using enum NodeKind;

bool Between(NodeKind kind, NodeKind first, NodeKind last) { return kind >= first && kind <= last; }

bool Belongs(NodeKind parent, const Node& child) {
  const NodeKind kind = child.kind;
  if (kind == kError) return !Between(parent, kBoolOp, kSlice);
  const bool expression = Between(kind, kBoolOp, kSlice);
  switch (child.field) {
    case Field::kBody:
    case Field::kOrelse:
    case Field::kFinalbody:
      return parent == kLambda || parent == kIfExp ? expression
                                                   : Between(kind, kFunctionDef, kContinue);
    case Field::kCases: return kind == kMatchCase;
    case Field::kHandlers: return kind == kExceptHandler;
    case Field::kItems: return kind == kWithItem;
    case Field::kGenerators: return kind == kComprehension;
    case Field::kKeywords: return kind == kKeyword;
    case Field::kOps: return kind == kOperator;
    case Field::kLevel: return kind == kDots;
    case Field::kStr: return kind == kText;
    case Field::kTypeParams: return Between(kind, kTypeVar, kTypeVarTuple);
    case Field::kPattern:
    case Field::kPatterns:
    case Field::kKwdPatterns: return Between(kind, kMatchValue, kMatchOr);
    case Field::kArgs:
      return parent == kCall ? expression : kind == (parent == kArguments ? kArg : kArguments);
    case Field::kPosonlyargs:
    case Field::kKwonlyargs:
    case Field::kVararg:
    case Field::kKwarg: return kind == kArg;
    case Field::kNames:
      return kind == (parent == kImport || parent == kImportFrom ? kAlias : kIdentifier);
    case Field::kName: return kind == (parent == kTypeAlias ? kName : kIdentifier);
    case Field::kArg:
    case Field::kAsname:
    case Field::kAttr:
    case Field::kKwdAttrs:
    case Field::kModule:
    case Field::kRest: return kind == kIdentifier;
    case Field::kKeys:
    case Field::kKwDefaults: return expression || kind == kAbsent;
    default: return expression;
  }
}

const char* ChildFault(const Node& parent, const Node& child, const Node* next,
                       std::bitset<256>& filled) {
  const std::vector<FieldSchema>& fields = SchemaOf(parent.kind).fields;
  const auto field = std::ranges::find(fields, child.field, &FieldSchema::field);
  if (child.field == Field::kNone || field == fields.end())
    return "a child in a field that it does not have";
  const bool again = filled[static_cast<size_t>(child.field)];
  filled[static_cast<size_t>(child.field)] = true;
  if (again && field->source != FieldSchema::kChildren) return "two children in a field for one";
  if (!Belongs(parent.kind, child)) return "a child of a kind that does not belong in its field";
  // As in CPython, a definition begins below its decorators.
  if (child.end > parent.end ||
      (child.begin < parent.begin && child.field != Field::kDecoratorList))
    return "a child outside its span";
  // The text of `{x=}`, and an Interpolation's text, overlap the expression that they spell.
  const bool spells = next != nullptr && (next->kind == kText || next->kind == kFormattedValue ||
                                          next->kind == kInterpolation);
  return next != nullptr && child.end > (spells ? next->end : next->begin) && next->kind != kText
             ? "children out of order"
             : nullptr;
}

const char* NodeFault(const Syntax& syntax, size_t index) {
  const Node& node = syntax.nodes[index];
  if (!Between(node.kind, kModule, kError) || node.tag > Tag::kAsync)
    return "an unknown kind or tag";
  if ((node.kind == kModule) != (index + 1 == syntax.nodes.size()))
    return "a Module that is not the root, or the reverse";
  if (node.size == 0 || node.size > index + 1 || (node.kind == kModule && node.size != index + 1))
    return "a wrong size";
  const std::string_view text = syntax.text;
  const auto boundary = [&](uint32_t at) {
    return at == text.size() || !IsContinuationByte(text[at]);
  };
  if (node.begin > node.end || node.end > text.size() || !boundary(node.begin) ||
      !boundary(node.end))
    return "a bad span";
  std::bitset<256> filled;
  const Node* next = nullptr;
  for (uint32_t back = 1; back < node.size; back += next->size) {
    const Node& child = syntax.nodes[index - back];
    if (back + child.size > node.size) return "a child that reaches out of its subtree";
    if (const char* fault = ChildFault(node, child, next, filled)) return fault;
    next = &child;
  }
  return nullptr;
}

}  // namespace

absl::Status CheckTree(const Syntax& syntax) {
  if (syntax.nodes.empty()) return absl::InternalError("the tree is malformed: it has no Module");
  for (size_t i = 0; i < syntax.nodes.size(); ++i) {
    if (const char* fault = NodeFault(syntax, i))
      return absl::InternalError(Cat("the tree is malformed: node ", i, " at byte ",
                                     syntax.nodes[i].begin, " has ", fault));
  }
  return absl::OkStatus();
}

}  // namespace tercet::python
