#include <algorithm>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "engine/python/flow/known_functions.h"
#include "engine/python/flow/reader.h"

namespace tercet::python::flow {
namespace {

// In the order of Tag, from kAdd to kGtE.
constexpr std::string_view kOperatorMethods[] = {
    "add",    "sub", "mul", "matmul", "truediv",  "mod",    "pow",  "lshift",
    "rshift", "or",  "xor", "and",    "floordiv", "invert", "bool", "pos",
    "neg",    "eq",  "ne",  "lt",     "le",       "gt",     "ge"};

std::string MethodOf(Tag tag, std::string_view prefix = "") {
  return Cat("__", prefix, kOperatorMethods[static_cast<int>(tag) - static_cast<int>(Tag::kAdd)],
             "__");
}

bool IsInteger(const Node& node) {
  return node.kind == NodeKind::kConstant && node.tag == Tag::kInt;
}

// The items of a longer literal are not told apart by position.
constexpr size_t kMaxIndexedItems = 16;

}  // namespace

Var Reader::Expression(const Node* node) {
  if (node == nullptr) return kNothing;
  At(*node);
  if (depth_ >= kMaxExpressionDepth) {
    if (flow_.too_deep_line == 0) flow_.too_deep_line = line_;
    return kNothing;
  }
  ++depth_;
  const Var value = Evaluate(*node);
  --depth_;
  return value;
}

Var Reader::Evaluate(const Node& node) {
  using enum NodeKind;
  switch (node.kind) {
    case kName: return Read(NameOf(&node));
    case kConstant: return Constant(node);
    case kCall: return Call(node);
    case kLambda: return Function(node);
    case kSubscript: return Subscript(node);
    case kDict: return Dict(node);
    case kList:
    case kTuple:
    case kSet: return Sequence(node);
    case kListComp:
    case kSetComp:
    case kDictComp:
    case kGeneratorExp: return Comprehension(node);
    case kYield:
    case kYieldFrom: return Yield(node);
    case kCompare: Compare(node); return kNothing;
    case kBinOp:
      return Operator(node, Expression(Child(node, Field::kLeft)), *Child(node, Field::kRight),
                      false);
    case kStarred: return Iterate(Expression(&node - 1));
    case kAttribute: {
      const Var object = Expression(Child(node, Field::kValue));
      const Node& attribute = *Child(node, Field::kAttr);
      At(attribute);
      const Name name = NameOf(&attribute);
      return Text(name) == "__class__" ? Get(Op::kClassOf, object)
                                       : Get(Op::kGetAttr, object, name);
    }
    case kUnaryOp: {
      if (node.tag != Tag::kNot) {
        const Var operand = Expression(&node - 1);
        return operand < kFixedVars ? operand : Special(operand, MethodOf(node.tag));
      }
      Test(&node - 1);
      return kNothing;
    }
    case kBoolOp: {
      Var any = kNothing;
      for (const Node* part : Children(node)) {
        const bool is_last = part == &node - 1;
        scope().branches += is_last ? 0 : 1;
        any = Union(any, is_last ? Expression(part) : Test(part));
      }
      return any;
    }
    case kIfExp: {
      ++scope().branches;
      Test(Child(node, Field::kTest));
      const Var body = Expression(Child(node, Field::kBody));
      return Union(body, Expression(Child(node, Field::kOrelse)));
    }
    case kNamedExpr: {
      const Var value = Expression(Child(node, Field::kValue));
      OpenBlock(false);  // It may be under `and` or `or`.
      Assign(*Child(node, Field::kTarget), value);
      CloseBlock();
      return value;
    }
    case kAwait: {
      const Var awaited = Expression(&node - 1);
      Special(awaited, "__await__");
      return awaited;
    }
    case kFormattedValue: {
      const Var value = Expression(Child(node, Field::kValue));
      Expression(Child(node, Field::kFormatSpec));
      if (node.tag == Tag::kNone) Special(value, "__format__");
      Special(value,
              node.tag == Tag::kNone || node.tag == Tag::kConvertStr ? "__str__" : "__repr__");
      return kString;
    }
    default:
      for (const Node* part : Children(node)) Expression(part);
      return node.kind == kJoinedStr ? kString : kNothing;
  }
}

Var Reader::Test(const Node* node) {
  const Var value = Expression(node);
  Special(value, "__bool__");
  return value;
}

void Reader::ToText(Var value) { Special(value, "__str__"); }

Var Reader::Constant(const Node& node) {
  if (IsString(node)) {
    const bool may_be_pattern =
        syntax_.Spelling(node).find("(?") != std::string_view::npos && node.field != Field::kValues;
    return may_be_pattern && NeedsBacktracking(Text(NameOf(&node))) ? kFancyRegex : kString;
  }
  if (!IsInteger(node))
    return node.tag == Tag::kBytes || node.tag == Tag::kFloat ? kForeign : kNothing;
  std::string digits(syntax_.Spelling(node));
  std::erase(digits, '_');
  const char base = digits.size() > 2 ? static_cast<char>(digits[1] | 0x20) : '0';
  const size_t most = base == 'x' ? 18 : (base == 'o' ? 24 : (base == 'b' ? 66 : 20));
  if (digits.size() > most) Note(Concern::kUnboundedInteger);
  return kInteger;
}

Var Reader::Operator(const Node& node, Var left, const Node& right_node, bool in_place) {
  const Var right = Expression(&right_node);
  At(node);
  // As in `x ** 2`, `x << 8` and `1 << 32`.
  int amount = 0;
  const bool is_literal = absl::SimpleAtoi(ToAbsl(syntax_.Spelling(right_node)), &amount);
  const bool is_bit = syntax_.Spelling(node).starts_with(node.tag == Tag::kPow ? "2 **" : "1 <<");
  const bool is_small = is_literal && amount < (is_bit ? 63 : 10);
  const bool in_loop = frames_.back().blocks.back().loop_depth > 0;
  const bool grows = node.tag == Tag::kPow || node.tag == Tag::kLShift;
  if ((grows && !is_small && right != kForeign) ||
      (in_place && in_loop && right != kForeign && (grows || node.tag == Tag::kMult)))
    Note(Concern::kUnboundedInteger);
  if (node.tag == Tag::kFloorDiv) Note(Concern::kFloorDivision);
  if (node.tag == Tag::kMod && (left == kString || left == kFancyRegex)) {
    ToText(Union(right, Get(Op::kItems, right)));
    return left;
  }
  if (node.tag == Tag::kMod && right_node.kind != NodeKind::kTuple &&
      right_node.kind != NodeKind::kDict)
    Add(Op::kModulo, kNothing, right == kInteger || left == kNothing ? kInteger : left);
  if (left < kFixedVars && right < kFixedVars)
    return left == kString || right == kString ? kString : left;
  const Var result = NewVar();
  Copy(result, Special(left, MethodOf(node.tag), {{right}}));
  Copy(result, Special(right, MethodOf(node.tag, "r"), {{left}}));
  if (in_place) Copy(result, Special(left, MethodOf(node.tag, "i"), {{right}}));
  // Containers are joined by these two, and so are types.
  if (node.tag == Tag::kAdd || node.tag == Tag::kBitOr || node.tag == Tag::kMult)
    Copy(result, left);
  if (node.tag == Tag::kAdd || node.tag == Tag::kBitOr) Copy(result, right);
  return result;
}

void Reader::Compare(const Node& node) {
  Var left = kNothing;
  Tag tag = Tag::kIs;
  for (const Node* part : Children(node)) {
    if (part->kind == NodeKind::kOperator) {
      tag = part->tag;
      continue;
    }
    const Var right = Expression(part);
    if (tag == Tag::kIn || tag == Tag::kNotIn) {
      Special(right, "__contains__", {{left}});
      Special(left, "__eq__");
      Special(left, "__hash__");
    } else if (tag != Tag::kIs && tag != Tag::kIsNot) {
      Special(left, MethodOf(tag), {{right}});
      if (tag == Tag::kEq || tag == Tag::kNotEq) Special(right, MethodOf(tag), {{left}});
    }
    left = right;
  }
}

Var Reader::Sequence(const Node& node) {
  const std::vector<const Node*> parts = Children(node);
  Var sequence = parts.empty() || (node.kind == NodeKind::kList && parts.size() == 1)
                     ? Make(Op::kNewList)
                     : kForeign;
  bool indexed = parts.size() <= kMaxIndexedItems && node.kind != NodeKind::kSet;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Var item = Expression(parts[i]);
    indexed = indexed && parts[i]->kind != NodeKind::kStarred;
    if (node.kind == NodeKind::kSet) Special(item, "__hash__");
    if (item < kFixedVars) continue;
    if (sequence == kForeign) sequence = Make(Op::kNewList);
    Add(Op::kStore, kNothing, sequence, indexed ? Intern(Cat(i)) : 0, item);
  }
  return sequence;
}

Var Reader::Dict(const Node& node) {
  const Var dict = Make(Op::kNewDict);
  const std::vector<const Node*> parts = Children(node);
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    const Var key = Expression(parts[i]);
    Var value = Expression(parts[i + 1]);
    if (parts[i]->kind == NodeKind::kAbsent) value = Get(Op::kLoad, value);
    if (key >= kFixedVars) Add(Op::kStoreKey, kNothing, dict, 0, key);
    if (value >= kFixedVars) Add(Op::kStore, kNothing, dict, KeyOf(*parts[i]), value);
  }
  return dict;
}

Var Reader::Comprehension(const Node& node) {
  const bool is_ordered = node.kind == NodeKind::kListComp || node.kind == NodeKind::kGeneratorExp;
  OpenBlock(false);
  for (const Node* clause : Children(node, Field::kGenerators)) {
    const Var items =
        Iterate(Expression(Child(*clause, Field::kIter)), is_ordered ? Op::kLoop : Op::kItems);
    Assign(*Child(*clause, Field::kTarget), items);
    const std::vector<const Node*> tests = Children(*clause, Field::kIfs);
    for (const Node* test : tests) Test(test);
    scope().branches += 1 + static_cast<int>(tests.size());
  }
  const Var result = Make(node.kind == NodeKind::kDictComp ? Op::kNewDict : Op::kNewList);
  Add(Op::kStoreKey, kNothing, result, 0, Expression(Child(node, Field::kKey)));
  Add(Op::kStore, kNothing, result, 0,
      Expression(Child(node, node.kind == NodeKind::kDictComp ? Field::kValue : Field::kElt)));
  CloseBlock();
  return result;
}

Name Reader::KeyOf(const Node& node) {
  if (IsInteger(node)) return Intern(syntax_.Spelling(node));
  return IsString(node) ? Intern(Cat("'", Text(NameOf(&node)))) : 0;
}

Var Reader::Subscript(const Node& node) {
  const Node& value = *Child(node, Field::kValue);
  const Node& slice = *Child(node, Field::kSlice);
  if (DottedPath(value).starts_with("typing.")) return Annotation(&node);  // It is a type alias.
  const Var object = Expression(&value);
  const Var key = Expression(&slice);
  const bool was_just_assigned = last_item_.spelling == syntax_.Spelling(node);
  At(node);
  const Var result = NewVar();
  Copy(result, Special(object, "__getitem__", {{key}}));
  Add(Op::kOnlyClasses, result, object);  // A generic class.
  Special(key, "__hash__");
  if (was_just_assigned) return Union(result, last_item_.value);
  if (slice.kind != NodeKind::kSlice) {
    // No string has a string for an index.
    Add(key == kString ? Op::kLoad : Op::kSubscript, result, object, KeyOf(slice));
    return result;
  }
  Copy(result, Slice(object, slice));
  return result;
}

Var Reader::Slice(Var object, const Node& slice) {
  const auto bound = [&](Field field, size_t otherwise) {
    const Node* const given = Child(slice, field);
    size_t number = otherwise;
    return given == nullptr || absl::SimpleAtoi(ToAbsl(syntax_.Spelling(*given)), &number)
               ? number
               : SIZE_MAX;
  };
  const size_t begin = bound(Field::kLower, 0);
  const size_t end = bound(Field::kUpper, SIZE_MAX);
  if (begin >= end || end > 4 || Child(slice, Field::kStep) != nullptr)
    return ListOf(Get(Op::kSubscript, object));
  const Var part = Make(Op::kNewList);
  for (size_t i = begin; i < end; ++i)
    Add(Op::kStore, kNothing, part, Intern(Cat(i - begin)),
        Get(Op::kSubscript, object, Intern(Cat(i))));
  return part;
}

Var Reader::Yield(const Node& node) {
  const Var value = Expression(Child(node, Field::kValue));
  Var& yielded = frames_.back().yielded;
  if (yielded == kNothing) {
    yielded = NewVar();
    Copy(scope().result, ListOf(yielded));
  }
  Copy(yielded, node.kind == NodeKind::kYield ? value : Iterate(value, Op::kLoop));
  return kNothing;
}

}  // namespace tercet::python::flow
