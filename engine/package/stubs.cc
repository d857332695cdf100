#include "engine/package/stubs.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/package/module.h"

namespace tercet::package {
namespace {

using python::Definition;

// A module's definitions by scope, each list in source order.
using Scopes = std::map<std::string, std::vector<Definition*>>;

Scopes ByScope(python::ModuleApi& api) {
  Scopes scopes;
  for (Definition& definition : api.definitions) scopes[definition.scope].push_back(&definition);
  return scopes;
}

// A stub writes `...` for a default that it does not repeat.
void KeepDefaults(const python::Signature& source, python::Signature& stub) {
  std::map<std::string, std::string> defaults;
  for (const python::Parameter& parameter : source.parameters)
    defaults[parameter.name] = parameter.default_value;
  for (python::Parameter& parameter : stub.parameters) {
    if (parameter.default_value == "..." && !defaults[parameter.name].empty())
      parameter.default_value = defaults[parameter.name];
  }
}

void Overlay(Definition stub, Definition& source) {
  if (stub.kind == Definition::kImport && source.kind != Definition::kImport) return;
  stub.line = source.line;
  stub.end_line = source.end_line;
  if (source.docstring) stub.docstring = std::move(source.docstring);
  if (stub.kind == source.kind) {
    if (!source.value.empty()) stub.value = std::move(source.value);
    if (source.signature && stub.signature) {
      KeepDefaults(*source.signature, *stub.signature);
    } else if (source.signature) {
      stub.signature = std::move(source.signature);
      stub.decorators = std::move(source.decorators);
    }
  }
  source = std::move(stub);
}

void MergeScope(const std::string& scope, Scopes& source, Scopes& stub,
                std::vector<Definition>& out) {
  std::vector<Definition*>& list = source[scope];
  std::map<std::string, Definition*> by_name;
  for (Definition* definition : list) by_name[definition->name] = definition;
  for (Definition* definition : stub[scope]) {
    const auto found = by_name.find(definition->name);
    if (found != by_name.end() && definition->name != "*") {
      Overlay(std::move(*definition), *found->second);
    } else {
      definition->labels.emplace_back("stub");
      list.push_back(definition);
    }
  }
  // Emptying both lists merges each scope once, even if two long class names were cut to the same.
  stub.erase(scope);
  for (Definition* definition : std::exchange(list, {})) {
    out.push_back(std::move(*definition));
    if (out.back().kind == Definition::kClass)
      MergeScope(JoinNames(scope, out.back().name), source, stub, out);
  }
}

}  // namespace

void MergeStub(python::ModuleApi stub, python::ModuleApi& source) {
  Scopes source_scopes = ByScope(source);
  Scopes stub_scopes = ByScope(stub);
  std::vector<Definition> merged;
  MergeScope("", source_scopes, stub_scopes, merged);
  source.definitions = std::move(merged);
  if (!stub.exports.empty()) source.exports = std::move(stub.exports);
  if (!source.docstring) source.docstring = std::move(stub.docstring);
  for (python::Import& import : stub.imports) {
    import.type_checking = true;
    source.imports.push_back(std::move(import));
  }
}

}  // namespace tercet::package
