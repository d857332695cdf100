// The types that Python and its libraries define.

#include "engine/inputs/type_reader.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "base/status.h"
#include "base/tagged_json.h"
#include "engine/inputs/constraints.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

constexpr int kMaxTypeDepth = 100;
constexpr size_t kMaxTypes = 5000;
constexpr int kMaxSteps = 100'000;

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

TypeReader::TypeReader(Module& module, TypeTable& table, Bounds base_bounds)
    : module_(module), table_(table), base_bounds_(std::move(base_bounds)) {
  base_bounds_.min_length = 0;
  base_bounds_.max_length = SIZE_MAX;
}

Type& TypeReader::Add(Kind kind, Types items, std::string_view builtin) {
  return table_.emplace_back(Type{.kind = kind,
                                  .builtin = std::string(builtin),
                                  .items = std::move(items),
                                  .bounds = base_bounds_,
                                  .index = static_cast<int>(table_.size())});
}

const Type* TypeReader::Choice(std::vector<std::string> choices, std::string_view class_name) {
  Type& type = Add(Kind::kChoice);
  type.choices = std::move(choices);
  type.class_name = class_name;
  return &type;
}

const Type* TypeReader::Narrowed(const Type* type, const Bounds& bounds) {
  // A definition that is still being read has no items, and must not be copied.
  if ((type->kind == Kind::kUnion && type->items.empty()) || depth_ > kMaxTypeDepth ||
      table_.size() > kMaxTypes)
    return type;
  Type& copy = table_.emplace_back(*type);
  copy.index = static_cast<int>(table_.size() - 1);
  Intersect(bounds, copy.bounds);
  ++depth_;
  for (const Type*& item : copy.items) {
    if (copy.kind == Kind::kUnion) item = Narrowed(item, bounds);
  }
  --depth_;
  return &copy;
}

absl::Status TypeReader::TakeStep() {
  if (++steps_ <= kMaxSteps) return absl::OkStatus();
  return Invalid("its type has annotations and base classes over the limit of ", kMaxSteps);
}

absl::StatusOr<const Type*> TypeReader::Read(Expr annotation) {
  if (depth_ >= kMaxTypeDepth)
    return Invalid("its type nests past the limit of ", kMaxTypeDepth, " levels");
  if (table_.size() > kMaxTypes)
    return Invalid("the function's types are over the limit of ", kMaxTypes);
  RETURN_IF_ERROR(TakeStep());
  ++depth_;
  absl::StatusOr<const Type*> type = ReadNested(annotation);
  --depth_;
  return type;
}

absl::StatusOr<const Type*> TypeReader::ReadNested(Expr annotation) {
  if (annotation.tag() == Tag::kNoneValue) return Choice({"null"});
  if (annotation.IsString()) {
    ASSIGN_OR_RETURN(const Expr inner, module_.ParseExpression(annotation.value()));
    return Read(inner);
  }
  if (annotation.Is(NodeKind::kBinOp) && annotation.tag() == Tag::kBitOr) {
    ASSIGN_OR_RETURN(Types sides, ReadAll(annotation.All()));
    return &Add(Kind::kUnion, std::move(sides));
  }
  Expr head = annotation;
  std::vector<Expr> arguments;
  if (annotation.Is(NodeKind::kSubscript)) {
    head = annotation[Field::kValue];
    const Expr slice = annotation[Field::kSlice];
    arguments = slice.Is(NodeKind::kTuple) ? slice.All() : std::vector{slice};
  }
  if (head.Is(NodeKind::kName)) {
    if (const auto bound = variables_.find(head.value()); bound != variables_.end())
      return bound->second;
    if (module_.Find(head.value())) return ReadLocal(head.value(), arguments);
  } else if (!head.Is(NodeKind::kAttribute)) {
    return Invalid(annotation.Quote(), " is not a type");
  }
  return ReadExternal(annotation, module_.ExternalName(head), arguments);
}

absl::StatusOr<TypeReader::Types> TypeReader::ReadAll(std::span<const Expr> annotations) {
  Types types;
  for (const Expr annotation : annotations) {
    ASSIGN_OR_RETURN(types.emplace_back(), Read(annotation));
  }
  return types;
}

const Type* TypeReader::ReadScalar(std::string_view name) {
  if (name == "int") return &Add(Kind::kInt);
  if (name == "float") return &Add(Kind::kFloat);
  if (IsOneOf(name, {"bool", "bool_"})) return Choice({"false", "true"});
  if (name == "NoneType") return Choice({"null"});
  if (IsOneOf(name, {"str", "Text", "LiteralString", "AnyStr"})) return &Add(Kind::kStr);
  if (IsOneOf(name, {"bytes", "ByteString"})) return &Add(Kind::kBytes);
  if (name == "bytearray") return &Add(Kind::kBytes, {}, name);
  if (IsOneOf(name, {"float32", "float64"})) return &Add(Kind::kFloat, {}, Cat("numpy.", name));
  // These are pydantic's.
  if (IsOneOf(name, {"PositiveInt", "NonNegativeInt"}))
    return Narrowed(ReadScalar("int"), {.least = name[0] == 'P' ? 1 : 0});
  if (IsOneOf(name, {"PositiveFloat", "NonNegativeFloat"}))
    return Narrowed(ReadScalar("float"),
                    {.low = name[0] == 'P' ? std::nextafter(0, 1) : 0, .nan = false});
  if (!IsOneOf(name, {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"}))
    return nullptr;
  const bool is_signed = name[0] == 'i';
  const mpz_class end = mpz_class(1) << (std::stoi(std::string(name.substr(name.find('t') + 1))) -
                                         (is_signed ? 1 : 0));
  Type& type = Add(Kind::kInt, {}, Cat("numpy.", name));
  Intersect({.least = is_signed ? mpz_class(-end) : 0, .most = end - 1}, type.bounds);
  return &type;
}

const Type* TypeReader::Anything(bool hashable) {
  Type& any = Add(Kind::kUnion, {Choice({"null"}), ReadScalar("bool"), ReadScalar("int"),
                                 ReadScalar("float"), ReadScalar("str")});
  if (hashable) return &any;
  any.items.push_back(&Add(Kind::kList, {&any}));
  any.items.push_back(&Add(Kind::kDict, {&Add(Kind::kTuple, {ReadScalar("str"), &any})}));
  return &any;
}

absl::StatusOr<const Type*> TypeReader::ReadExternal(Expr whole, std::string_view name,
                                                     std::span<const Expr> arguments) {
  if (const Type* scalar = ReadScalar(name)) return scalar;
  if (IsOneOf(name, {"Any", "object", "Hashable"})) return Anything(name == "Hashable");
  if (arguments.empty()) return ReadContainer(whole, name, arguments);
  if (IsOneOf(name, {"Final", "ReadOnly", "Required", "NotRequired", "InitVar"}))
    return Read(arguments[0]);
  if (name == "Literal") return ReadLiteral(arguments);
  if (name == "Optional" || name == "Union") {
    ASSIGN_OR_RETURN(Types items, ReadAll(arguments));
    if (name == "Optional") items.push_back(Choice({"null"}));
    return &Add(Kind::kUnion, std::move(items));
  }
  if (name != "Annotated") return ReadContainer(whole, name, arguments);
  ASSIGN_OR_RETURN(const Type* type, Read(arguments[0]));
  for (const Expr item : arguments.subspan(1)) {
    Bounds bounds;
    ASSIGN_OR_RETURN(const bool applies, ApplyMetadata(module_, item, bounds));
    if (applies) type = Narrowed(type, bounds);
  }
  return type;
}

absl::StatusOr<const Type*> TypeReader::ReadContainer(Expr whole, std::string_view name,
                                                      std::span<const Expr> arguments) {
  const auto item = [&](size_t i, bool hashable) -> absl::StatusOr<const Type*> {
    if (i >= arguments.size() || IsOneOf(module_.ExternalName(arguments[i]), {"Any", "object"}))
      return Anything(hashable);
    return Read(arguments[i]);
  };
  const auto any_number_of = [&](Kind kind,
                                 std::string_view builtin) -> absl::StatusOr<const Type*> {
    ASSIGN_OR_RETURN(const Type* element, item(0, kind == Kind::kSet));
    return &Add(kind, {element}, builtin);
  };
  if (IsOneOf(name, {"list", "List", "Sequence", "MutableSequence", "Iterable", "Collection",
                     "Reversible"}))
    return any_number_of(Kind::kList, "");
  if (name == "Iterator") return any_number_of(Kind::kList, "iter");
  if (IsOneOf(name, {"deque", "Deque"})) return any_number_of(Kind::kList, "collections.deque");
  if (IsOneOf(name, {"set", "Set", "AbstractSet", "MutableSet"}))
    return any_number_of(Kind::kSet, "");
  if (IsOneOf(name, {"frozenset", "FrozenSet"})) return any_number_of(Kind::kSet, "frozenset");
  if (IsOneOf(name, {"tuple", "Tuple"})) {
    if (!whole.Is(NodeKind::kSubscript) ||
        (arguments.size() == 2 && arguments[1].tag() == Tag::kEllipsis))
      return any_number_of(Kind::kList, "tuple");
    ASSIGN_OR_RETURN(Types items, ReadAll(arguments));
    return &Add(Kind::kTuple, std::move(items));
  }
  if (IsOneOf(name, {"dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "Counter"})) {
    ASSIGN_OR_RETURN(const Type* key, item(0, true));
    ASSIGN_OR_RETURN(const Type* value, name == "Counter" ? ReadScalar("int") : item(1, false));
    return &Add(Kind::kDict, {&Add(Kind::kTuple, {key, value})},
                IsOneOf(name, {"OrderedDict", "Counter"}) ? Cat("collections.", name) : "");
  }
  if (IsOneOf(name, {"NDArray", "ndarray"})) {
    Expr dtype = arguments.empty() ? Expr() : arguments.back();
    if (module_.ExternalName(dtype) == "dtype") dtype = dtype[Field::kSlice];
    const Type* element = ReadScalar(module_.ExternalName(dtype));
    return &Add(Kind::kList, {element != nullptr ? element : ReadScalar("float64")},
                "numpy.ndarray");
  }
  return Invalid("values of ", whole.Quote(), " cannot be generated");
}

absl::StatusOr<const Type*> TypeReader::ReadLiteral(std::span<const Expr> arguments) {
  Types items;
  std::vector<std::string> plain;
  for (const Expr argument : arguments) {
    const std::optional<std::string> json = JsonOf(argument);
    if (!json) {
      ASSIGN_OR_RETURN(items.emplace_back(), Read(argument));
    } else if (argument.Is(NodeKind::kAttribute)) {
      items.push_back(Choice({*json}, argument[Field::kValue].value()));
    } else {
      plain.push_back(*json);
    }
  }
  if (!plain.empty()) items.push_back(Choice(std::move(plain)));
  return items.size() == 1 ? items[0] : &Add(Kind::kUnion, std::move(items));
}

absl::StatusOr<const Type*> TypeReader::Infer(Expr value) {
  if (value.tag() == Tag::kTrue || value.tag() == Tag::kFalse) return ReadScalar("bool");
  const std::optional<python::Literal> literal = module_.Evaluate(value);
  if (!literal) return Invalid("it has no annotation");
  if (literal->type == Tag::kInt || literal->type == Tag::kFloat)
    return ReadScalar(literal->type == Tag::kInt ? "int" : "float");
  return ReadScalar(literal->type == Tag::kStr ? "str" : "bytes");
}

std::optional<std::string> TypeReader::JsonOf(Expr value, int depth) {
  using enum NodeKind;
  if (!value || depth > 20 || ++steps_ > 100'000) return std::nullopt;
  if (value.tag() == Tag::kNoneValue) return "null";
  if (value.tag() == Tag::kTrue || value.tag() == Tag::kFalse)
    return value.tag() == Tag::kTrue ? "true" : "false";
  if (const Expr owner = value[Field::kValue];
      value.Is(kAttribute) && module_.Find(owner.value()).Is(kClassDef))
    return JsonString(value[Field::kAttr].value());
  if (const std::optional<python::Literal> literal = module_.Evaluate(value)) {
    if (literal->type == Tag::kInt) return literal->value;
    if (literal->type == Tag::kFloat) return JsonNumber(ParseDouble(literal->value));
    return literal->type == Tag::kStr ? JsonString(literal->value) : BytesToJson(literal->value);
  }
  if (value.Is(kName)) return JsonOf(module_.Find(value.value()), depth + 1);
  if (!value.Is(kList) && !value.Is(kTuple) && !value.Is(kSet) && !value.Is(kDict))
    return std::nullopt;
  std::vector<std::string> parts;
  for (const Expr item : value.All()) {
    std::optional<std::string> json = JsonOf(item, depth + 1);
    if (!json) return std::nullopt;
    if (value.Is(kDict) && item.node()->field == Field::kValues) {
      parts.back() = Cat("[", parts.back(), ",", *json, "]");
    } else {
      parts.push_back(*std::move(json));
    }
  }
  std::string array = Cat("[", absl::StrJoin(parts, ","), "]");
  if (!value.Is(kSet) && !value.Is(kDict)) return array;
  return JsonObject().AddRaw(value.Is(kSet) ? kSetTag : kMapTag, array).Finish();
}

}  // namespace tercet::inputs
