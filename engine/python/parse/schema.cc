#include "engine/python/parse/schema.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/status.h"

namespace tercet::python {
namespace {

// In the order of NodeKind. A leading `-` marks a kind with no position. After a
// field's name, `*` marks a list, and the rest of kMarks the other FieldSchema sources.
constexpr std::string_view kMarks = " *^=@?!'";
// clang-format off
constexpr std::string_view kNodes[] = {
    "-Module body*",
    "FunctionDef name args body* decorator_list* returns type_params*",
    "AsyncFunctionDef name args body* decorator_list* returns type_params*",
    "ClassDef name bases* keywords* body* decorator_list* type_params*",
    "Return value", "Delete targets*", "Assign targets* value", "TypeAlias name type_params* value",
    "AugAssign target op@ value", "AnnAssign target annotation value simple?",
    "For target iter body* orelse*", "AsyncFor target iter body* orelse*",
    "While test body* orelse*", "If test body* orelse*", "With items* body*", "AsyncWith items* body*",
    "Match subject cases*", "Raise exc cause", "Try body* handlers* orelse* finalbody*",
    "TryStar body* handlers* orelse* finalbody*", "Assert test msg", "Import names* is_lazy?",
    "ImportFrom module names* level^ is_lazy?", "Global names*", "Nonlocal names*", "Expr value",
    "Pass", "Break", "Continue",
    "BoolOp op@ values*", "NamedExpr target value", "BinOp left op@ right", "UnaryOp op@ operand",
    "Lambda args body", "IfExp test body orelse", "Dict keys* values*", "Set elts*",
    "ListComp elt generators*", "SetComp elt generators*", "DictComp key value generators*",
    "GeneratorExp elt generators*", "Await value", "Yield value", "YieldFrom value",
    "Compare left ops* comparators*", "Call func args* keywords*",
    "FormattedValue value conversion! format_spec", "Interpolation value str conversion! format_spec",
    "JoinedStr values*", "TemplateStr values*", "Constant value= kind'", "Attribute value attr ctx@",
    "Subscript value slice ctx@", "Starred value ctx@", "Name id= ctx@", "List elts* ctx@",
    "Tuple elts* ctx@", "Slice lower upper step",
    "-comprehension target iter ifs* is_async?", "ExceptHandler type name body*",
    "-arguments posonlyargs* args* vararg kwonlyargs* kw_defaults* kwarg defaults*",
    "arg arg annotation", "keyword arg value", "alias name asname",
    "-withitem context_expr optional_vars", "-match_case pattern guard body*",
    "MatchValue value", "MatchSingleton value=", "MatchSequence patterns*",
    "MatchMapping keys* patterns* rest", "MatchClass cls patterns* kwd_attrs* kwd_patterns*",
    "MatchStar name", "MatchAs pattern name", "MatchOr patterns*",
    "TypeVar name bound default_value", "ParamSpec name default_value",
    "TypeVarTuple name default_value",
    "Identifier", "Operator", "Absent", "Text", "Dots", "Error decorator_list* body* cases*",
};
static_assert(std::size(kNodes) == static_cast<size_t>(NodeKind::kError));

// In the order of Field.
constexpr std::string_view kFields[] = {
    "", "annotation", "arg", "args", "asname", "attr", "bases", "body", "bound", "cases", "cause",
    "cls", "comparators", "context_expr", "decorator_list", "default_value", "defaults", "elt", "elts",
    "exc", "finalbody", "format_spec", "func", "generators", "guard", "handlers", "ifs", "items",
    "iter", "key", "keys", "keywords", "kw_defaults", "kwarg", "kwd_attrs", "kwd_patterns",
    "kwonlyargs", "left", "level", "lower", "module", "msg", "name", "names", "operand", "ops",
    "optional_vars", "orelse", "pattern", "patterns", "posonlyargs", "rest", "returns", "right",
    "slice", "step", "str", "subject", "target", "targets", "test", "type", "type_params", "upper",
    "value", "values", "vararg",
};
static_assert(std::size(kFields) == static_cast<size_t>(Field::kVararg) + 1);

// In the order of Tag.
constexpr std::string_view kTags[] = {
    "", "Load", "Store", "Del", "And", "Or", "Add", "Sub", "Mult", "MatMult", "Div", "Mod", "Pow",
    "LShift", "RShift", "BitOr", "BitXor", "BitAnd", "FloorDiv", "Invert", "Not", "UAdd", "USub", "Eq",
    "NotEq", "Lt", "LtE", "Gt", "GtE", "Is", "IsNot", "In", "NotIn", "None", "True", "False", "Ellipsis",
};
// clang-format on
static_assert(std::size(kTags) == static_cast<size_t>(Tag::kEllipsis) + 1);

FieldSchema ReadField(std::string_view word) {
  const size_t mark = kMarks.find(word.back());
  const bool marked = mark != std::string_view::npos;
  if (marked) word.remove_suffix(1);
  const auto* found = std::ranges::find(kFields, word);
  return {word, marked ? static_cast<FieldSchema::Source>(mark) : FieldSchema::kChild,
          found == std::end(kFields) ? Field::kNone : static_cast<Field>(found - kFields)};
}

std::vector<NodeSchema> ReadSchemas() {
  std::vector<NodeSchema> schemas;
  for (std::string_view line : kNodes) {
    const bool has_position = line[0] != '-';
    const std::vector<absl::string_view> words =
        absl::StrSplit(ToAbsl(line.substr(has_position ? 0 : 1)), ' ');
    schemas.push_back({ToStd(words[0]), has_position, {}});
    for (size_t i = 1; i < words.size(); ++i)
      schemas.back().fields.push_back(ReadField(ToStd(words[i])));
  }
  return schemas;
}

}  // namespace

const NodeSchema& SchemaOf(NodeKind kind) {
  static const auto& schemas = *new std::vector<NodeSchema>(ReadSchemas());
  return schemas[static_cast<size_t>(kind) - 1];
}

std::string_view TagName(Tag tag) { return kTags[static_cast<size_t>(tag)]; }

}  // namespace tercet::python
