#include "client/lib/port/scaffold/rust_code.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/number_text.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

using Types = google::protobuf::RepeatedPtrField<v1::ValueType>;

// `words` has a space before and after each word.
bool IsAmong(const std::string& word, std::string_view words) {
  return words.find(Cat(" ", word, " ")) != std::string_view::npos;
}

bool IsIdentifier(std::string_view name) {
  for (size_t at = 0; at < name.size();) {
    const UProperty wanted = at == 0 ? UCHAR_XID_START : UCHAR_XID_CONTINUE;
    const auto code = static_cast<UChar32>(NextCodePoint(name, at));
    if (code != '_' && !u_hasBinaryProperty(code, wanted)) return false;
  }
  return !name.empty();
}

// Adds underscores to a keyword of Rust, until it is none of the names beside it.
template <typename Names = std::vector<std::string>>
std::string Identifier(std::string name, const Names& beside = {}) {
  constexpr std::string_view kKeywords =
      " abstract become box const crate do dyn enum extern false final fn gen impl let loop macro "
      "match mod move mut override priv pub ref"
      " self Self static struct super trait true type typeof unsafe unsized use virtual where _ as "
      "async await break continue else for if in"
      " return try while yield ";
  if (!IsAmong(name, kKeywords)) return name;
  do {
    name += '_';
  } while (std::ranges::count(beside, name) > 0);
  return name;
}

// Adds "Py" to a name that the scaffold already uses for a type.
std::string ClassName(const std::string& name) {
  return IsAmong(name, " BigInt Box Bytes Dict Option Result Set String Value Vec ")
             ? Cat("Py", name)
             : Identifier(name);
}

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

class RustGenerator {
 public:
  void Add(const v1::ReferenceFunction& function, const std::vector<std::string>& all_names) {
    const Types& types = function.types();
    const v1::ValueType& arguments = types[function.arguments()];
    const std::string returns =
        function.has_returns() ? TypeName(types, function.returns()) : "Value";
    std::vector<std::string> parameters;
    std::vector<std::string> passed;
    std::vector<std::string> after;
    std::string arm = Cat("        \"", function.name(), "\" => {\n");
    bool mutates = false;
    for (int i = 0; i < arguments.items_size(); ++i) {
      // A function that returns nothing must be there to change its arguments.
      const v1::ValueType& type = types[arguments.items(i)];
      const bool changes =
          (returns == "()" || std::ranges::count(function.mutated(), arguments.keys(i)) > 0) &&
          type.kind() >= v1::VALUE_KIND_LIST && type.kind() <= v1::VALUE_KIND_RECORD &&
          type.kind() != v1::VALUE_KIND_TUPLE;
      mutates = mutates || changes;
      parameters.push_back(Cat(Identifier(arguments.keys(i), arguments.keys()),
                               changes ? ": &mut " : ": ", TypeName(types, arguments.items(i))));
      arm +=
          Cat("            let ", changes ? "mut " : "", "a", i, " = argument(args, ", i, ")?;\n");
      passed.push_back(Cat(changes ? "&mut a" : "a", i));
      after.push_back(changes ? Cat("a", i, ".to_wire()") : Cat("args[", i, "].clone()"));
    }
    const std::string name = Identifier(function.name(), all_names);
    signatures_.push_back(Cat("pub fn ", name, "(", absl::StrJoin(parameters, ", "), ")",
                              returns == "()" ? "" : Cat(" -> ", returns)));
    functions_ += Cat("\n", signatures_.back(), " {\n    todo!()\n}\n");
    arms_ += Cat(arm, "            let result = port::", name, "(", absl::StrJoin(passed, ", "),
                 ").into_answer()?;\n            Ok((result, ",
                 mutates ? Cat("Some(vec![", absl::StrJoin(after, ", "), "])") : "None",
                 "))\n        }\n");
  }

  RustCode Finish() {
    std::string definitions;
    std::string conversions;
    for (const auto& [name, item] : classes_) {
      const bool is_enum = item.macro == "wire_enum";
      definitions +=
          Cat("\n#[derive(Clone, ",
              is_enum ? "Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd" : "Debug, PartialEq",
              ")]\npub ", is_enum ? "enum " : "struct ", name, " {\n");
      conversions += Cat("crate::", item.macro, "!(", name);
      std::vector<std::string> keys;
      keys.reserve(item.members.size());
      for (const auto& [key, type] : item.members) keys.push_back(key);
      for (const auto& [key, type] : item.members) {
        const std::string field = Identifier(key, keys);
        definitions +=
            is_enum ? Cat("    ", field, ",\n") : Cat("    pub ", field, ": ", type, ",\n");
        conversions += Cat(", ", field, " = \"", key, "\"");
      }
      definitions += "}\n";
      conversions += ");\n";
    }
    return {
        Cat("//! The port. A parameter or a result may have any other type that wire.rs converts, "
            "and a\n"
            "//! function may return a `Result`. An error or a panic stands for Python's "
            "exception.\n\n"
            "#![allow(non_camel_case_types, non_snake_case, unused_imports, unused_variables)]\n\n"
            "use crate::wire::{BigInt, Bytes, Dict, Set, Value};\n",
            definitions, functions_),
        Cat("//! Calls the port by name. Written by `tercet verify --scaffold rust`, which "
            "rewrites it.\n\n"
            "#![allow(unused_imports, unused_variables, clippy::let_unit_value)]\n\n"
            "use crate::port;\nuse crate::wire::{argument, IntoAnswer, ToWire, Value};\n\n",
            conversions, conversions.empty() ? "" : "\n",
            "/// The result, and the arguments if the function may change them.\n"
            "pub fn call(function: &str, args: &[Value]) -> Result<(Value, Option<Vec<Value>>), "
            "String> {\n    match function {\n",
            arms_,
            "        _ => Err(format!(\"the port has no function {function}\")),\n    }\n}\n"),
        signatures_};
  }

 private:
  struct Class {
    std::string macro;  // The macro of wire.rs that converts it. Empty until its fields are named.
    // Each field and its type, or each variant of an enum and "".
    std::vector<std::pair<std::string, std::string>> members;
  };

  std::string ChoiceName(const v1::ValueType& type) {
    const auto all = [&](const auto& test) { return std::ranges::all_of(type.choices(), test); };
    if (!type.class_name().empty() &&
        all([](const std::string& json) { return IsIdentifier(Unquoted(json)); })) {
      Class& item = classes_[ClassName(type.class_name())];
      item.macro = "wire_enum";
      for (const std::string& json : type.choices()) {
        const std::pair<std::string, std::string> member = {Unquoted(json), ""};
        if (std::ranges::count(item.members, member) == 0) item.members.push_back(member);
      }
      return ClassName(type.class_name());
    }
    if (all([](const std::string& json) { return json == "null"; })) return "()";
    if (all([](const std::string& json) { return json == "true" || json == "false"; }))
      return "bool";
    if (all([](const std::string& json) { return json[0] == '"'; })) return "String";
    int64_t number = 0;
    return all([&](const std::string& json) { return absl::SimpleAtoi(json, &number); }) ? "i64"
                                                                                         : "Value";
  }

  std::string UnionName(const Types& types, int index, bool stored_inline) {
    std::set<std::string> names;
    std::vector<int> parts = {index};
    for (size_t i = 0; i < parts.size(); ++i) {
      const v1::ValueType& part = types[parts[i]];
      if (part.kind() != v1::VALUE_KIND_UNION)
        names.insert(TypeName(types, parts[i], stored_inline));
      for (const int item : part.items()) {
        if (part.kind() == v1::VALUE_KIND_UNION && std::ranges::count(parts, item) == 0)
          parts.push_back(item);
      }
    }
    const bool optional = names.erase("()") > 0;
    if (names.size() != 1) return names.empty() ? "()" : "Value";
    return optional ? Cat("Option<", *names.begin(), ">") : *names.begin();
  }

  std::string StructName(const Types& types, const v1::ValueType& type, bool stored_inline) {
    const auto may_lack = [&](int item) {
      return std::ranges::any_of(types[item].items(), [&](int part) {
        return types[part].kind() == v1::VALUE_KIND_ABSENT;
      });
    };
    if (!std::ranges::all_of(type.keys(), IsIdentifier) ||
        std::ranges::any_of(type.items(), may_lack))
      return type.kind() == v1::VALUE_KIND_TUPLE ? "Vec<Value>" : "Dict<String, Value>";
    const std::string name = ClassName(type.class_name());
    if (classes_.try_emplace(name).second) {
      std::vector<int> outer = std::exchange(enclosing_, {});
      Class item = {type.kind() == v1::VALUE_KIND_TUPLE ? "wire_tuple" : "wire_struct"};
      for (int i = 0; i < type.items_size(); ++i)
        item.members.emplace_back(type.keys(i), TypeName(types, type.items(i), true));
      classes_[name] = std::move(item);
      enclosing_ = std::move(outer);
    }
    // A class that is met again while its fields are being named contains itself, and needs a Box.
    return stored_inline && classes_[name].macro.empty() ? Cat("Box<", name, ">") : name;
  }

  // The Rust type for types[index]. `stored_inline` is set for a field of a struct, and not for an
  // element of a collection, which is on the heap.
  std::string TypeName(const Types& types, int index, bool stored_inline = false) {
    // A recursive alias, which Rust cannot spell, or a very deep type, stays a plain JSON value.
    if (std::ranges::count(enclosing_, index) > 0 || enclosing_.size() > 12) return "Value";
    enclosing_.push_back(index);
    std::string name = TypeNameByKind(types, index, stored_inline);
    enclosing_.pop_back();
    return name;
  }

  std::string TypeNameByKind(const Types& types, int index, bool stored_inline) {
    const v1::ValueType& type = types[index];
    switch (type.kind()) {
      case v1::VALUE_KIND_CHOICE: return ChoiceName(type);
      case v1::VALUE_KIND_INT: return IntName(type);
      case v1::VALUE_KIND_FLOAT: return type.builtin() == "numpy.float32" ? "f32" : "f64";
      case v1::VALUE_KIND_STR: return "String";
      case v1::VALUE_KIND_BYTES: return "Bytes";
      case v1::VALUE_KIND_LIST: return Cat("Vec<", TypeName(types, type.items(0)), ">");
      case v1::VALUE_KIND_SET: return Cat("Set<", TypeName(types, type.items(0)), ">");
      case v1::VALUE_KIND_DICT:
        return Cat("Dict<", TypeName(types, types[type.items(0)].items(0)), ", ",
                   TypeName(types, types[type.items(0)].items(1)), ">");
      case v1::VALUE_KIND_UNION: return UnionName(types, index, stored_inline);
      default: break;
    }
    if (!type.class_name().empty()) return StructName(types, type, stored_inline);
    if (type.items().empty() || type.items_size() > 8) return "Vec<Value>";
    std::vector<std::string> items;
    for (const int item : type.items()) items.push_back(TypeName(types, item, stored_inline));
    return Cat("(", absl::StrJoin(items, ", "), items.size() == 1 ? ",)" : ")");
  }

  std::map<std::string, Class> classes_;
  std::vector<int> enclosing_;  // The types that are being named, from the outermost in.
  std::vector<std::string> signatures_;
  std::string functions_;
  std::string arms_;
};

}  // namespace

RustCode GenerateRustCode(std::span<const v1::ReferenceFunction> functions) {
  RustGenerator generator;
  std::vector<std::string> names;
  for (const v1::ReferenceFunction& function : functions) names.push_back(function.name());
  for (const v1::ReferenceFunction& function : functions) generator.Add(function, names);
  return generator.Finish();
}

}  // namespace tercet::port
