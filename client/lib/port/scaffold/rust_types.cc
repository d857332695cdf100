#include "client/lib/port/scaffold/rust_types.h"

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/lib/port/scaffold/rust_names.h"

namespace tercet::port {
namespace {

std::string Unquoted(const std::string& json) { return json.substr(1, json.size() - 2); }

// The narrowest of i64, i128 and BigInt that holds the type's bounds.
std::string IntName(const v1::ValueType& type) {
  // "numpy.uint8" becomes "u8".
  if (!type.builtin().empty())
    return Cat(type.builtin().substr(6, 1), type.builtin().substr(type.builtin().find("int") + 3));
  int64_t narrow = 0;
  absl::int128 wide = 0;
  if (absl::SimpleAtoi(type.min(), &narrow) && absl::SimpleAtoi(type.max(), &narrow)) return "i64";
  return absl::SimpleAtoi(type.min(), &wide) && absl::SimpleAtoi(type.max(), &wide) ? "i128"
                                                                                    : "BigInt";
}

// Such as "$class", which is no field of Python's.
bool IsTag(const std::string& key) { return key.starts_with('$'); }

}  // namespace

const Json& RustTypes::BuilderOf(const v1::ValueType& type) const {
  return (*plan_)["classes"][type.class_name()];
}

RustClass& RustTypes::ClassNamed(const std::string& module, const std::string& name) {
  const auto [entry, is_new] = classes_.try_emplace(Cat(module, ".", name));
  if (!is_new) return entry->second;
  std::string unused = ClassName(name);
  while (
      std::ranges::any_of(classes_, [&](const auto& each) { return each.second.name == unused; }))
    unused += '_';
  entry->second.name = unused;
  return entry->second;
}

RustClass& RustTypes::ClassOf(const Json& builder) {
  return ClassNamed(builder["module"].String(), builder["name"].String());
}

RustClass& RustTypes::ClassOf(const v1::ValueType& type) {
  const Json& builder = BuilderOf(type);
  return builder.present() ? ClassOf(builder) : ClassNamed(module_, type.class_name());
}

std::vector<int> RustTypes::Alternatives(int index) const {
  std::vector<int> parts = {index};
  const auto is_union = [&](int part) { return TypeAt(part).kind() == v1::VALUE_KIND_UNION; };
  for (size_t i = 0; i < parts.size(); ++i) {
    for (const int item : TypeAt(parts[i]).items()) {
      if (is_union(parts[i]) && std::ranges::count(parts, item) == 0) parts.push_back(item);
    }
  }
  std::erase_if(parts, is_union);
  return parts;
}

bool RustTypes::MayBeAbsent(int index) const {
  return std::ranges::any_of(
      Alternatives(index), [&](int part) { return TypeAt(part).kind() == v1::VALUE_KIND_ABSENT; });
}

RustCall RustTypes::CallOf(const v1::ValueType& record, std::string function) {
  const Json& builder = BuilderOf(record);
  RustCall call = {.function = std::move(function), .access = builder["access"].String()};
  const std::vector<std::string> keys(record.keys().begin(), record.keys().end());
  std::vector<int> outer = std::exchange(enclosing_, {});
  for (int i = 0; i < record.items_size(); ++i) {
    if (IsTag(keys[i])) continue;
    const Json& fallback = builder["defaults"][keys[i]];
    std::string type = NameOf(record.items(i));
    // Only Python knows such a default, so the port is told that it was left out.
    if (MayBeAbsent(record.items(i)) && !fallback.present() && !type.starts_with("Option<"))
      type = Cat("Option<", type, ">");
    call.parameters.push_back(Cat(Identifier(keys[i], keys), ": ", type));
    call.arguments.push_back(
        Cat("field(value, ", RustString(keys[i]), ", ", RustString(fallback.String("null")), ")?"));
  }
  enclosing_ = std::move(outer);
  return call;
}

void RustTypes::AddSteps(int list, RustClass& owner) {
  for (const int member : Alternatives(list)) {
    if (TypeAt(member).kind() != v1::VALUE_KIND_LIST) continue;
    for (const int step : Alternatives(TypeAt(member).items(0))) {
      const std::string name = BuilderOf(TypeAt(step))["name"].String();
      if (owner.steps.try_emplace(name).second)
        owner.steps[name] = CallOf(TypeAt(step), MethodName(name));
    }
  }
}

std::string RustTypes::ChoiceName(const v1::ValueType& type) {
  const auto all = [&](const auto& test) { return std::ranges::all_of(type.choices(), test); };
  const auto is_name = [](const std::string& json) {
    return json[0] == '"' && IsIdentifier(Unquoted(json));
  };
  if (!type.class_name().empty() && all(is_name)) {
    RustClass& item = ClassOf(type);
    item.kind = RustClass::kEnum;
    for (const std::string& json : type.choices()) {
      const std::pair<std::string, std::string> member = {Unquoted(json), ""};
      if (std::ranges::count(item.members, member) == 0) item.members.push_back(member);
    }
    return item.name;
  }
  if (all([](const std::string& json) { return json == "null"; })) return "()";
  if (all([](const std::string& json) { return json == "true" || json == "false"; })) return "bool";
  if (all([](const std::string& json) { return json[0] == '"'; })) return "String";
  if (BuilderOf(type)["kind"].String() == "flag") return "Option<String>";
  int64_t number = 0;
  return all([&](const std::string& json) { return absl::SimpleAtoi(json, &number); }) ? "i64"
                                                                                       : "Value";
}

std::string RustTypes::UnionName(int index, bool stored_inline) {
  std::set<std::string> names;
  for (const int part : Alternatives(index)) {
    if (TypeAt(part).kind() != v1::VALUE_KIND_ABSENT) names.insert(NameOf(part, stored_inline));
  }
  const bool optional = names.erase("()") > 0;
  if (names.size() != 1) return names.empty() ? "()" : "Value";
  return optional ? Cat("Option<", *names.begin(), ">") : *names.begin();
}

std::string RustTypes::ObjectName(const v1::ValueType& type) {
  const Json& builder = BuilderOf(type);
  RustClass& item = ClassOf(builder);
  item.observed = builder["observed"].String();
  const std::string factory = builder["factory"].String();
  const std::string tag = Cat(builder["name"].String(), factory.empty() ? "" : ".", factory);
  if (item.constructors.try_emplace(tag).second) {
    item.constructors[tag] = CallOf(type, factory.empty() ? "new" : MethodName(factory));
    for (int i = 0; i < type.items_size(); ++i) {
      if (type.keys(i) == "$calls") AddSteps(type.items(i), item);
    }
  }
  return item.name;
}

std::string RustTypes::StructName(const v1::ValueType& type, bool stored_inline) {
  const bool is_tuple = type.kind() == v1::VALUE_KIND_TUPLE;
  const auto is_spellable = [](const std::string& key) {
    return key == "$class" || IsIdentifier(key);
  };
  if (!std::ranges::all_of(type.keys(), is_spellable) ||
      std::ranges::any_of(type.items(), [&](int item) { return MayBeAbsent(item); }))
    return is_tuple ? "Vec<Value>" : "Dict<String, Value>";
  RustClass& item = ClassOf(type);
  if (item.kind == RustClass::kOpaque) {
    item.kind = is_tuple ? RustClass::kTuple : RustClass::kStruct;
    std::vector<int> outer = std::exchange(enclosing_, {});
    unfinished_.push_back(&item);
    for (int i = 0; i < type.items_size(); ++i) {
      if (!IsTag(type.keys(i)))
        item.members.emplace_back(type.keys(i), NameOf(type.items(i), true));
    }
    unfinished_.pop_back();
    enclosing_ = std::move(outer);
  }
  // A class that is met again while its fields are being named contains itself, and needs a Box.
  return stored_inline && std::ranges::count(unfinished_, &item) > 0 ? Cat("Box<", item.name, ">")
                                                                     : item.name;
}

std::string RustTypes::NameOf(int index, bool stored_inline) {
  // A recursive alias, which Rust cannot spell, or a very deep type, stays a plain JSON value.
  if (std::ranges::count(enclosing_, index) > 0 || enclosing_.size() > 12) return "Value";
  enclosing_.push_back(index);
  std::string name = NameByKind(index, stored_inline);
  enclosing_.pop_back();
  return name;
}

std::string RustTypes::NameByKind(int index, bool stored_inline) {
  const v1::ValueType& type = TypeAt(index);
  switch (type.kind()) {
    case v1::VALUE_KIND_CHOICE: return ChoiceName(type);
    case v1::VALUE_KIND_INT: return IntName(type);
    case v1::VALUE_KIND_FLOAT: return type.builtin() == "numpy.float32" ? "f32" : "f64";
    case v1::VALUE_KIND_STR: return "String";
    case v1::VALUE_KIND_BYTES: return "Bytes";
    case v1::VALUE_KIND_LIST: return Cat("Vec<", NameOf(type.items(0)), ">");
    case v1::VALUE_KIND_SET: return Cat("Set<", NameOf(type.items(0)), ">");
    case v1::VALUE_KIND_DICT:
      return Cat("Dict<", NameOf(TypeAt(type.items(0)).items(0)), ", ",
                 NameOf(TypeAt(type.items(0)).items(1)), ">");
    case v1::VALUE_KIND_UNION: return UnionName(index, stored_inline);
    default: break;
  }
  if (BuilderOf(type)["kind"].String() == "constructor") return ObjectName(type);
  if (!type.class_name().empty()) return StructName(type, stored_inline);
  if (type.items().empty() || type.items_size() > 8) return "Vec<Value>";
  std::vector<std::string> items;
  for (const int item : type.items()) items.push_back(NameOf(item, stored_inline));
  return Cat("(", absl::StrJoin(items, ", "), items.size() == 1 ? ",)" : ")");
}

}  // namespace tercet::port
