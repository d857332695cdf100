// The types that a module defines: aliases, type variables, enums, dataclasses, named tuples and
// typed dicts.

#include <algorithm>
#include <set>

#include "absl/strings/str_split.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "engine/inputs/type_reader.h"

namespace tercet::inputs {

struct TypeReader::Fields {
  enum Family : uint8_t { kOther, kEnum, kDataclass, kNamedTuple, kTypedDict };

  Family family = kOther;
  std::vector<std::string> keys;
  Types types;
  std::vector<std::string> defaults;
};

namespace {

bool IsEnum(std::string_view name) {
  return name.ends_with("Enum") || name == "Flag" || name == "IntFlag";
}

// Adds the members of `class Color(Enum)`. A second name for a value is an alias, which no port
// would see.
void AddMembers(const Module& module, Expr definition, std::vector<std::string>& names) {
  std::set<std::string> values;
  for (const Expr statement : definition.All(Field::kBody)) {
    const std::string_view name = statement[Field::kTargets].value();
    const Expr value = statement[Field::kValue];
    const bool alias =
        value.Is(NodeKind::kName) && std::ranges::count(names, JsonString(value.value())) > 0;
    if (!statement.Is(NodeKind::kAssign) || alias || name.empty() || name[0] == '_' ||
        value.Is(NodeKind::kLambda) || module.ExternalName(value) == "nonmember")
      continue;
    const std::optional<python::Literal> literal = module.Evaluate(value);
    if (!literal || values.insert(Cat(static_cast<int>(literal->type), ":", literal->value)).second)
      names.push_back(JsonString(name));
  }
}

// The members of `Enum("Color", "RED GREEN")`, or of such a call with a list or a dict.
std::vector<std::string> ListedMembers(Expr list) {
  std::vector<std::string> names;
  for (const absl::string_view name : absl::StrSplit(ToAbsl(list.IsString() ? list.value() : ""),
                                                     absl::ByAnyChar(" ,"), absl::SkipEmpty()))
    names.push_back(JsonString(ToStd(name)));
  for (const Expr item : list.All(list.Is(NodeKind::kDict) ? Field::kKeys : Field::kElts))
    names.push_back(item.tag() == Tag::kNoneValue  // A stub's name for a Flag with no bits.
                        ? "null"
                        : JsonString((item.All().empty() ? item : item.All()[0]).value()));
  return names;
}

}  // namespace

absl::StatusOr<const Type*> TypeReader::ReadLocal(std::string_view name,
                                                  std::span<const Expr> arguments) {
  ASSIGN_OR_RETURN(const Types given, ReadAll(arguments));
  const auto [entry, is_new] = known_.try_emplace({name, given});
  if (!is_new) return entry->second;
  // A placeholder until the definition has been read, since the definition may refer to itself.
  Type& forward = Add(Kind::kUnion);
  entry->second = &forward;
  const Expr definition = module_.Find(name);
  const auto outer = std::exchange(variables_, {});
  absl::Status status = BindVariables(definition);
  const std::vector<std::string_view> names = VariablesOf(definition);
  for (size_t i = 0; i < std::min(names.size(), given.size()); ++i) variables_[names[i]] = given[i];
  absl::StatusOr<const Type*> type = status.ok() ? ReadDefinition(name, definition) : status;
  variables_ = outer;
  if (!type.ok()) {
    known_.erase(entry);
    return type;
  }
  forward.items = {*type};
  return entry->second = *type;
}

std::vector<std::string_view> TypeReader::VariablesOf(Expr definition) const {
  std::vector<std::string_view> names;
  for (const Expr parameter : definition.All(Field::kTypeParams))
    names.push_back(parameter[Field::kName].value());
  if (!names.empty()) return names;
  for (const Expr part : definition.Is(NodeKind::kClassDef) ? definition.All(Field::kBases)
                                                            : std::vector{definition}) {
    for (const Expr name : part.Descendants()) {
      if (name.Is(NodeKind::kName) &&
          module_.ExternalName(module_.Find(name.value())) == "TypeVar" &&
          std::ranges::count(names, name.value()) == 0)
        names.push_back(name.value());
    }
  }
  return names;
}

absl::Status TypeReader::BindVariables(Expr definition) {
  for (const Expr parameter : definition.All(Field::kTypeParams)) {
    ASSIGN_OR_RETURN(const Type* type, ReadVariable(parameter));
    variables_[parameter[Field::kName].value()] = type;
  }
  return absl::OkStatus();
}

// One type must serve all uses of a type variable: its bound, its first constraint, or int.
absl::StatusOr<const Type*> TypeReader::ReadVariable(Expr variable) {
  Expr bound = variable.Is(NodeKind::kCall) ? variable.Keyword("bound") : variable[Field::kBound];
  if (bound.Is(NodeKind::kTuple) && !bound.All().empty()) bound = bound.All()[0];
  if (variable.All(Field::kArgs).size() > 1) bound = variable.All(Field::kArgs)[1];
  return bound ? Read(bound) : ReadScalar("int");
}

absl::StatusOr<const Type*> TypeReader::ReadDefinition(std::string_view name, Expr definition) {
  if (definition.Is(NodeKind::kClassDef)) return ReadClass(definition);
  if (definition.Is(NodeKind::kTypeAlias)) return Read(definition[Field::kValue]);
  if (!definition.Is(NodeKind::kCall)) return Read(definition);
  const std::string_view maker = module_.ExternalName(definition);
  if (maker == "TypeVar") return ReadVariable(definition);
  const std::vector<Expr> arguments = definition.All(Field::kArgs);
  const Expr content = arguments.size() == 2 ? arguments[1] : Expr();
  if (content && (maker == "NewType" || maker == "TypeAliasType")) return Read(content);
  if (content && IsEnum(maker)) return Choice(ListedMembers(content), name);
  std::vector<Expr> pairs = content.All();  // Each name, then its type.
  if (maker == "NamedTuple") {
    pairs.clear();
    for (const Expr pair : content.All()) std::ranges::copy(pair.All(), std::back_inserter(pairs));
  } else if (maker != "TypedDict" || !content.Is(NodeKind::kDict)) {
    return Invalid("values of `", name, "` cannot be generated");
  }
  Fields fields = {maker == "NamedTuple" ? Fields::kNamedTuple : Fields::kTypedDict};
  for (size_t i = 0; i + 1 < pairs.size(); i += 2)
    RETURN_IF_ERROR(ReadField(pairs[i].value(), pairs[i + 1], {},
                              definition.Keyword("total").tag() != Tag::kFalse, fields));
  return Finish(name, fields);
}

absl::StatusOr<const Type*> TypeReader::ReadClass(Expr definition) {
  const std::string_view name = definition[Field::kName].value();
  Fields fields;
  RETURN_IF_ERROR(Annotate(ReadFields(definition, fields, 0), name));
  if (fields.family == Fields::kEnum) return Choice(fields.keys, name);
  if (fields.family != Fields::kOther) return Finish(name, fields);
  return Invalid("class `", name, "` is not a dataclass, an enum, a NamedTuple or a TypedDict");
}

absl::Status TypeReader::ReadFields(Expr definition, Fields& fields, int depth) {
  constexpr int kMaxBases = 20;
  if (depth > kMaxBases)
    return Invalid("its base classes go past the limit of ", kMaxBases, " levels");
  RETURN_IF_ERROR(TakeStep());
  std::vector<Expr> bases = definition.All(Field::kBases);
  const bool decorated = std::ranges::any_of(
      definition.All(Field::kDecoratorList),
      [&](Expr decorator) { return module_.ExternalName(decorator) == "dataclass"; });
  if (decorated) std::ranges::reverse(bases);  // As the method resolution order is walked.
  for (const Expr base : bases) {
    const Expr own =
        module_.Find((base.Is(NodeKind::kSubscript) ? base[Field::kValue] : base).value());
    if (own.Is(NodeKind::kClassDef)) RETURN_IF_ERROR(ReadFields(own, fields, depth + 1));
    const std::string_view name = module_.ExternalName(base);
    if (IsEnum(name)) fields.family = Fields::kEnum;
    if (name == "NamedTuple") fields.family = Fields::kNamedTuple;
    if (name == "TypedDict") fields.family = Fields::kTypedDict;
  }
  if (decorated) fields.family = Fields::kDataclass;
  if (fields.family == Fields::kEnum) AddMembers(module_, definition, fields.keys);
  if (!decorated && fields.family != Fields::kNamedTuple && fields.family != Fields::kTypedDict)
    return absl::OkStatus();
  const bool total = definition.Keyword("total").tag() != Tag::kFalse;
  for (const Expr statement : definition.All(Field::kBody)) {
    if (!statement.Is(NodeKind::kAnnAssign)) continue;
    RETURN_IF_ERROR(ReadField(statement[Field::kTarget].value(), statement[Field::kAnnotation],
                              statement[Field::kValue], total, fields));
  }
  return absl::OkStatus();
}

absl::Status TypeReader::ReadField(std::string_view name, Expr annotation, Expr value,
                                   bool required, Fields& fields) {
  if (annotation.IsString()) {
    ASSIGN_OR_RETURN(annotation, module_.ParseExpression(annotation.value()));
  }
  const std::string_view head = module_.ExternalName(annotation);
  if (value.Is(NodeKind::kCall) && module_.ExternalName(value) == "field") {
    if (value.Keyword("init").tag() == Tag::kFalse) return absl::OkStatus();
    value = value.Keyword("default");
  }
  if (head == "ClassVar" || head == "KW_ONLY") return absl::OkStatus();
  for (Expr wrapper = annotation; wrapper.Is(NodeKind::kSubscript);) {
    const std::string_view qualifier = module_.ExternalName(wrapper);
    if (qualifier.ends_with("Required")) required = qualifier == "Required";
    wrapper = wrapper[Field::kSlice];
    if (qualifier == "Annotated" && !wrapper.All().empty()) wrapper = wrapper.All()[0];
  }
  ASSIGN_OR_RETURN(const Type* type, Annotate(Read(annotation), Cat("field `", name, "`")));
  const size_t at = std::ranges::find(fields.keys, name) - fields.keys.begin();
  if (at == fields.keys.size()) fields.keys.emplace_back(name);
  fields.types.resize(fields.keys.size());
  fields.defaults.resize(fields.keys.size());
  fields.types[at] = required ? type : &Add(Kind::kUnion, {&Add(Kind::kAbsent), type});
  fields.defaults[at] = JsonOf(value).value_or("");
  return absl::OkStatus();
}

const Type* TypeReader::Finish(std::string_view name, const Fields& fields) {
  Type& type =
      Add(fields.family == Fields::kNamedTuple ? Kind::kTuple : Kind::kRecord, fields.types);
  type.class_name = name;
  type.keys = fields.keys;
  type.defaults = fields.defaults;
  return &type;
}

}  // namespace tercet::inputs
