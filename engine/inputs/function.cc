#include "engine/inputs/function.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

void FillInIntBounds(Bounds& bounds) {
  const mpz_class half = mpz_class(1) << (bounds.int_bits - 1);
  // If the given bound is outside the range of int_bits, the missing bound lies beyond it.
  if (!bounds.least)
    bounds.least =
        bounds.most && bounds.most < -half ? mpz_class(*bounds.most * 2) : mpz_class(-half);
  if (!bounds.most)
    bounds.most = bounds.least >= half ? mpz_class(*bounds.least * 2) : mpz_class(half - 1);
}

// How many parts the type's smallest value has, given the sizes computed so far for the other
// types.
double LeastSize(const Type& type) {
  const Bounds& bounds = type.bounds;
  const auto length = static_cast<double>(bounds.min_length);
  if (IsText(type.kind) || IsCollection(type.kind)) {
    if (bounds.min_length > bounds.max_length) return HUGE_VAL;
    return 1 + (IsText(type.kind) || length == 0 ? length : length * type.items[0]->least_size);
  }
  if (type.kind == Kind::kChoice && type.choices.empty()) return HUGE_VAL;
  if (type.kind == Kind::kInt || type.kind == Kind::kFloat)
    return InBounds(Simplest(type)) ? 1 : HUGE_VAL;
  double size = type.kind == Kind::kUnion ? HUGE_VAL : 0;
  for (const Type* item : type.items)
    size = type.kind == Kind::kUnion ? std::min(size, item->least_size) : size + item->least_size;
  return 1 + size;
}

void ComputeLeastSizes(TypeTable& types) {
  for (Type& type : types) {
    if (type.kind == Kind::kInt) FillInIntBounds(type.bounds);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (Type& type : types) {
      const double size = LeastSize(type);
      changed = changed || size < type.least_size;
      type.least_size = size;
    }
  }
}

struct Parameter {
  Expr node;
  Expr default_value;
};

absl::StatusOr<const Type*> ReadType(Module& module, TypeReader& reader, Expr parameter,
                                     Expr default_value, const GivenBounds& given) {
  Expr annotation = parameter[Field::kAnnotation];
  if (given.annotation) {
    ASSIGN_OR_RETURN(annotation, module.ParseExpression(*given.annotation));
  }
  ASSIGN_OR_RETURN(const Type* type,
                   annotation ? reader.Read(annotation) : reader.Infer(default_value));
  if (Bounds bounds; module.ExternalName(default_value) == "Field") {
    RETURN_IF_ERROR(ApplyMetadata(module, default_value, bounds).status());
    type = reader.Narrowed(type, bounds);
  }
  if (parameter.node()->field == Field::kVararg) return &reader.Add(Kind::kList, {type});
  if (parameter.node()->field != Field::kKwarg) return type;
  // Capitals, so that a key is unlikely to be a parameter's name.
  Type& key = reader.Add(Kind::kStr);
  key.bounds = {.min_length = 1, .max_length = 8, .alphabet = U"ABCXYZ_"};
  return &reader.Add(Kind::kDict, {&reader.Add(Kind::kTuple, {&key, type})});
}

absl::Status AddParameter(Module& module, Expr definition, const Parameter& parameter,
                          const GivenBounds& given, Function& function, Type& arguments) {
  ASSIGN_OR_RETURN(const Bounds bounds, ReadBounds(module, given));
  TypeReader reader(module, function.types, bounds);
  RETURN_IF_ERROR(reader.BindVariables(definition));
  std::string default_json = reader.JsonOf(parameter.default_value).value_or("");
  absl::StatusOr<const Type*> type =
      ReadType(module, reader, parameter.node, parameter.default_value, given);
  // A parameter that cannot be generated, such as a callback, can still keep a default of None.
  if (!type.ok() && default_json == "null" && !given.annotation) type = reader.Choice({"null"});
  RETURN_IF_ERROR(type.status());
  if (given.min_length || given.max_length) type = reader.Narrowed(*type, bounds);
  ComputeLeastSizes(function.types);
  if ((*type)->least_size == HUGE_VAL)
    return Invalid("no value has its type and is within its bounds");
  if ((*type)->least_size > kMaxValues)
    return Invalid("its smallest value is over the limit of ", kMaxValues, " parts");
  // `limit: int = None` allows None, and `scale: float = 1` means 1.0.
  if (default_json == "null" && !FromJson(**type, "null") && !given.annotation)
    type = &reader.Add(Kind::kUnion, {*type, reader.Choice({"null"})});
  if (!FromJson(**type, default_json))
    default_json = FromJson(**type, default_json + ".0") ? default_json + ".0" : "";
  arguments.items.push_back(*type);
  arguments.defaults.push_back(std::move(default_json));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Function>> ReadFunction(Module& module, Expr definition,
                                                       std::span<const GivenBounds> given) {
  if (definition.Is(NodeKind::kAsyncFunctionDef)) return Invalid("it is async");
  std::vector<Parameter> parameters;
  for (const Expr child : definition[Field::kArgs].All()) {  // Each default follows its parameter.
    if (child.Is(NodeKind::kArg)) {
      parameters.push_back({child});
    } else if (!child.Is(NodeKind::kAbsent)) {
      parameters.back().default_value = child;
    }
  }
  const Expr returns = definition[Field::kReturns];
  if (parameters.empty() && (!returns || returns.tag() == Tag::kNoneValue))
    return Invalid("it has no parameters, and no annotation of a result");
  auto function = std::make_unique<Function>();
  function->name = definition[Field::kName].value();
  TypeReader plain(module, function->types, {});
  Type& arguments = plain.Add(Kind::kTuple);
  function->arguments = &arguments;
  for (const Parameter& parameter : parameters) {
    const std::string& name = arguments.keys.emplace_back(parameter.node[Field::kArg].value());
    RETURN_IF_ERROR(
        Annotate(AddParameter(module, definition, parameter,
                              MergeBounds(given, function->name, name), *function, arguments),
                 Cat("parameter `", name, "`")));
  }
  if (returns && plain.BindVariables(definition).ok())
    function->returns = plain.Read(returns).value_or(nullptr);
  ComputeLeastSizes(function->types);
  function->hints = FindHints(module, definition);
  return function;
}

}  // namespace tercet::inputs
