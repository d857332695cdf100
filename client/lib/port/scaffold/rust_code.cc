#include "client/lib/port/scaffold/rust_code.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/json.h"
#include "base/status.h"
#include "client/lib/port/scaffold/rust_names.h"
#include "client/lib/port/scaffold/rust_types.h"

namespace tercet::port {
namespace {

constexpr const char* kModuleLine = "//! Module: ";
constexpr const char* kClassLine = "//! Defines: ";
constexpr const char* kArmStart = "        \"";
constexpr const char* kArmEnd = "\" => {";

constexpr const char* kStubsHead =
    R"(//! The port. A parameter or a result may have any other type that wire.rs converts, and a
//! function may return a `Result`. An error or a panic stands for Python's exception.

#![allow(non_camel_case_types, non_snake_case, unused_imports, unused_variables)]
#![allow(clippy::len_without_is_empty, clippy::new_without_default, clippy::too_many_arguments)]
#![allow(clippy::should_implement_trait, clippy::wrong_self_convention)]

use crate::wire::{BigInt, Bytes, Dict, Set, Value};
)";

std::string Listed(const std::vector<std::string>& items) { return absl::StrJoin(items, ", "); }

std::string Signature(const std::string& name, const std::vector<std::string>& parameters,
                      const std::string& returns) {
  return Cat("pub fn ", name, "(", Listed(parameters), ")",
             returns == "()" ? "" : Cat(" -> ", returns));
}

std::string Receiver(const std::string& access, const std::string& name) {
  const bool changes = access == "method" || name == "__setitem__" || name == "__delitem__" ||
                       name == "__next__" || name == "__call__" ||
                       (name.starts_with("__i") && !name.starts_with("__in") && name != "__iter__");
  return changes ? "&mut self" : "&self";
}

std::string ObserveSignature(const RustClass& item) {
  return Signature("observe", {"&self"}, item.observed == "text" ? "String" : "Value");
}

std::string Definition(const RustClass& item, const std::vector<std::string>& fields) {
  const bool is_enum = item.kind == RustClass::kEnum;
  std::string text =
      Cat("\n#[derive(Clone, ",
          is_enum ? "Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd" : "Debug, PartialEq",
          ")]\npub ", is_enum ? "enum " : "struct ", item.name, " {\n");
  if (item.kind == RustClass::kOpaque) text += "    // The fields are yours to choose.\n";
  for (size_t i = 0; i < fields.size(); ++i)
    text += is_enum ? Cat("    ", fields[i], ",\n")
                    : Cat("    pub ", fields[i], ": ", item.members[i].second, ",\n");
  return text + "}\n";
}

std::string MethodStubs(const RustClass& item) {
  std::vector<std::string> stubs;
  for (const auto& [name, signature] : item.methods) {
    const std::map<std::string, std::string> seen = {
        {"text", "its str()"},
        {"items", "its items"},
        {"fields", "its fields, by name"},
        {"attributes", "its public attributes, by name"}};
    stubs.insert(name == "new" ? stubs.begin() : stubs.end(),
                 Cat(name == "observe" ? Cat("    /// What is compared with the Python object: ",
                                             seen.at(item.observed), ".\n")
                                       : "",
                     "    ", signature, " {\n        todo!()\n    }\n"));
  }
  return stubs.empty() ? "" : Cat("\nimpl ", item.name, " {\n", absl::StrJoin(stubs, "\n"), "}\n");
}

// A function that takes one step of a sequence.
std::string StepFunction(const RustClass& item) {
  std::string text = Cat("fn step_", item.name, "(x: &mut port::", item.name,
                         ", value: &Value) -> Result<Value, String> {\n"
                         "    match field::<String>(value, \"$call\", \"null\")?.as_str() {\n");
  for (const auto& [name, call] : item.steps)
    text += Cat("        ", RustString(name), " => port::", item.name, "::", call.function, "(x",
                call.arguments.empty() ? "" : ", ", Listed(call.arguments), ").into_answer(),\n");
  return text + "        name => Err(format!(\"the port has no method {name}\")),\n    }\n}\n";
}

std::string ObjectConversion(const RustClass& item) {
  std::string text = Cat("crate::wire_object!(", item.name, ", value, ",
                         item.steps.empty() ? "crate::wire::no_step" : Cat("step_", item.name));
  for (const auto& [tag, call] : item.constructors)
    text += Cat(",\n    ", RustString(tag), " => port::", item.name, "::", call.function, "(",
                Listed(call.arguments), ")");
  return text + ");\n";
}

class RustGenerator {
 public:
  RustGenerator(const CrateModule& module, std::span<const CrateModule> others,
                std::vector<std::string> names)
      : module_(module), others_(others), names_(std::move(names)), types_(module.name) {}

  void Add(const v1::ReferenceFunction& function, const Json& plan) {
    types_.Use(function, plan);
    const v1::ValueType& arguments = function.types(function.arguments());
    RustClass* owner = plan["owner"].present() ? &types_.ClassOf(plan["owner"]) : nullptr;
    arms_ += Cat(kArmStart, function.name(), kArmEnd, "\n");
    if (owner != nullptr && plan["access"].String() == "sequence") {
      types_.NameOf(arguments.items(0));
      types_.AddSteps(arguments.items(1), *owner);
      arms_ += Cat("            Ok((sequence(args, step_", owner->name, ")?, None))\n");
    } else {
      AddCall(function, plan, owner);
    }
    arms_ += "        }\n";
  }

  RustCode Finish() && {
    for (auto& [whole_name, item] : types_.classes()) AddClass(whole_name, item);
    std::vector<std::string> announced;
    announced.reserve(names_.size());
    for (const std::string& name : names_) announced.push_back(RustString(name));
    return {Cat(kStubsHead, imports_, definitions_, functions_),
            Cat("//! Calls the port by name. Written by `tercet verify --scaffold rust`, which "
                "rewrites it.\n",
                kModuleLine, module_.name, "\n", converted_,
                "\n#![allow(dead_code, non_snake_case, unused_imports, unused_mut, "
                "unused_variables)]\n"
                "#![allow(clippy::let_unit_value, clippy::match_single_binding, "
                "clippy::unit_arg)]\n\n"
                "use crate::port",
                module_.suffix.empty() ? "" : Cat(module_.suffix, " as port"),
                ";\nuse crate::wire::{announce, argument, field, object, sequence, IntoAnswer, "
                "ToWire, Value};\n\n",
                conversions_, conversions_.empty() ? "" : "\n",
                "/// The result, and the arguments if the function may change them.\n"
                "pub fn call(function: &str, args: &[Value]) -> Result<(Value, "
                "Option<Vec<Value>>), String> {\n    match function {\n",
                arms_, "        \"\" => Ok((announce(&[", Listed(announced), "]), None)),\n",
                "        _ => Err(format!(\"the port has no function {function}\")),\n    }\n}\n"),
            std::move(signatures_)};
  }

 private:
  void AddCall(const v1::ReferenceFunction& function, const Json& plan, RustClass* owner) {
    const v1::ValueType& arguments = function.types(function.arguments());
    const std::vector<std::string> keys(arguments.keys().begin(), arguments.keys().end());
    const std::string returns =
        function.has_returns() ? types_.NameOf(function.returns()) : "Value";
    const std::string member = function.name().substr(function.name().find('.') + 1);
    const std::string access = plan["access"].String("function");
    // The reference reports changes to its arguments only if all are plain data.
    const bool watched =
        owner == nullptr && std::ranges::none_of(plan["classes"].Members(), [](const auto& each) {
          return (*each.value)["kind"].String() == "constructor";
        });
    std::vector<std::string> parameters;
    std::vector<std::string> passed;
    std::vector<std::string> after;
    bool mutates = false;
    for (int i = 0; i < arguments.items_size(); ++i) {
      // A function that returns nothing must be there to change its arguments.
      const v1::ValueKind kind = function.types(arguments.items(i)).kind();
      const bool changes =
          watched && (returns == "()" || std::ranges::count(function.mutated(), keys[i]) > 0) &&
          kind >= v1::VALUE_KIND_LIST && kind <= v1::VALUE_KIND_RECORD &&
          kind != v1::VALUE_KIND_TUPLE;
      mutates = mutates || changes;
      const std::string type = types_.NameOf(arguments.items(i));
      if (i == 0 && access != "function") {
        parameters.push_back(Receiver(access, member));
        arms_ += Cat("            let a0 = &mut object::<port::", type, ">(args)?;\n");
      } else {
        parameters.push_back(Cat(Identifier(keys[i], keys), changes ? ": &mut " : ": ", type));
        arms_ += Cat("            let ", changes ? "mut " : "", "a", i, " = argument(args, ", i,
                     ")?;\n");
      }
      passed.push_back(Cat(changes ? "&mut a" : "a", i));
      after.push_back(changes ? Cat("a", i, ".to_wire()") : Cat("args[", i, "].clone()"));
    }
    std::string name = Identifier(function.name(), names_);
    if (owner == nullptr) {
      functions_ += Cat("\n", signatures_.emplace_back(Signature(name, parameters, returns)),
                        " {\n    todo!()\n}\n");
    } else {
      name = member == "__init__" ? "new" : MethodName(member);
      owner->methods[name] = Signature(name, parameters, returns);
      name = Cat(owner->name, "::", name);
    }
    arms_ += Cat("            let result = port::", name, "(", Listed(passed),
                 ").into_answer()?;\n            Ok((result, ",
                 mutates ? Cat("Some(vec![", Listed(after), "])") : "None", "))\n");
  }

  // Gives a signature to all that the adapter calls. One that an object's arguments lead to wins,
  // since it allows for those that are left out.
  static void CompleteMethods(RustClass& item) {
    for (const auto& [tag, call] : item.constructors) {
      item.methods[call.function] = Signature(call.function, call.parameters, "Self");
      item.methods["observe"] = ObserveSignature(item);
    }
    for (auto [name, call] : item.steps) {
      std::string& signature = item.methods[call.function];
      const size_t arrow = signature.find(" -> ");
      call.parameters.insert(call.parameters.begin(), Receiver(call.access, name));
      signature = Signature(call.function, call.parameters,
                            arrow != std::string::npos ? signature.substr(arrow + 4)
                            : signature.empty()        ? "Value"
                                                       : "()");
    }
  }

  void AddClass(const std::string& whole_name, RustClass& item) {
    CompleteMethods(item);
    const auto is_it = [&](const std::string& each) {
      return each.starts_with(whole_name + " as ");
    };
    const auto home = std::ranges::find_if(others_, [&](const CrateModule& other) {
      return std::ranges::any_of(other.classes, is_it);
    });
    if (home == others_.end()) {
      Define(whole_name, item);
    } else {
      const std::string& entry = *std::ranges::find_if(home->classes, is_it);
      const std::string name = entry.substr(entry.rfind(' ') + 1);
      imports_ += Cat("pub use crate::port", home->suffix, "::", name,
                      name == item.name ? "" : " as " + item.name, ";\n");
      std::erase_if(item.methods, [&](const auto& method) {
        return std::ranges::count(home->classes, Cat(whole_name, "::", method.first)) > 0;
      });
    }
    for (const auto& [name, signature] : item.methods) {
      converted_ += Cat(kClassLine, whole_name, "::", name, "\n");
      signatures_.push_back(Cat("impl ", item.name, " { ", signature, " }"));
    }
    definitions_ += MethodStubs(item);
    if (!item.steps.empty()) conversions_ += StepFunction(item);
  }

  void Define(const std::string& whole_name, const RustClass& item) {
    std::vector<std::string> keys;
    keys.reserve(item.members.size());
    for (const auto& [key, type] : item.members) keys.push_back(key);
    std::vector<std::string> fields;
    std::string pairs;
    for (const std::string& key : keys)
      pairs += Cat(", ", fields.emplace_back(Identifier(key, keys)), " = ", RustString(key));
    definitions_ += Definition(item, fields);
    converted_ += Cat(kClassLine, whole_name, " as ", item.name, "\n");
    constexpr const char* kMacros[] = {"", "enum", "struct", "tuple"};
    if (item.kind != RustClass::kOpaque)
      conversions_ += Cat("crate::wire_", kMacros[item.kind], "!(", item.name, pairs, ");\n");
    if (!item.constructors.empty()) conversions_ += ObjectConversion(item);
  }

  const CrateModule& module_;
  const std::span<const CrateModule> others_;
  const std::vector<std::string> names_;
  RustTypes types_;
  std::vector<std::string> signatures_;
  // Parts of the stubs.
  std::string imports_;
  std::string definitions_;
  std::string functions_;
  // Parts of the adapter.
  std::string converted_;
  std::string conversions_;
  std::string arms_;
};

}  // namespace

CrateModule ReadAdapter(const std::string& suffix, const std::string& adapter) {
  CrateModule module = {.suffix = suffix};
  for (absl::string_view line : absl::StrSplit(adapter, absl::ByAnyChar("\r\n"))) {
    if (absl::ConsumePrefix(&line, kModuleLine)) {
      module.name = std::string(line);
    } else if (absl::ConsumePrefix(&line, kClassLine)) {
      module.classes.emplace_back(line);
    } else if (absl::ConsumePrefix(&line, kArmStart) && absl::ConsumeSuffix(&line, kArmEnd)) {
      module.functions.emplace_back(line);
    }
  }
  return module;
}

absl::StatusOr<RustCode> GenerateRustCode(const CrateModule& module,
                                          std::span<const DrivenFunction> functions,
                                          std::span<const CrateModule> others) {
  std::vector<std::string> names;
  for (const DrivenFunction& function : functions) names.push_back(function.name());
  RustGenerator generator(module, others, std::move(names));
  for (const DrivenFunction& function : functions) {
    ASSIGN_OR_RETURN(
        const JsonDocument plan,
        JsonDocument::Parse(function.plan.empty() ? "{}" : std::string_view(function.plan)));
    generator.Add(function.description, plan.root());
  }
  return std::move(generator).Finish();
}

}  // namespace tercet::port
