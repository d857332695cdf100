#include "client/cli/stubs.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tercet::cli {
namespace {

// A module's definitions by scope, each list in source order.
using Scopes = std::map<std::string, std::vector<v1::Definition*>>;

Scopes ByScope(v1::ModuleApi& api) {
  Scopes scopes;
  for (v1::Definition& definition : *api.mutable_definitions())
    scopes[definition.scope()].push_back(&definition);
  return scopes;
}

// A stub writes `...` for a default that it does not repeat.
void KeepDefaults(const v1::Signature& source, v1::Signature& stub) {
  std::map<std::string, std::string> defaults;
  for (const v1::Parameter& parameter : source.parameters())
    defaults[parameter.name()] = parameter.default_value();
  for (v1::Parameter& parameter : *stub.mutable_parameters()) {
    if (parameter.default_value() == "..." && !defaults[parameter.name()].empty())
      parameter.set_default_value(defaults[parameter.name()]);
  }
}

void Overlay(v1::Definition stub, v1::Definition& source) {
  if (stub.kind() == v1::DEFINITION_KIND_IMPORT && source.kind() != v1::DEFINITION_KIND_IMPORT)
    return;
  stub.set_line(source.line());
  stub.set_end_line(source.end_line());
  if (source.has_docstring()) stub.set_docstring(source.docstring());
  if (stub.kind() == source.kind()) {
    if (!source.value().empty()) stub.set_value(source.value());
    if (stub.has_signature()) {
      KeepDefaults(source.signature(), *stub.mutable_signature());
    } else if (source.has_signature()) {
      *stub.mutable_signature() = source.signature();
      *stub.mutable_decorators() = source.decorators();
    }
  }
  source = std::move(stub);
}

void MergeScope(const std::string& scope, Scopes& source, Scopes& stub, v1::ModuleApi& out) {
  std::vector<v1::Definition*>& list = source[scope];
  std::map<std::string, v1::Definition*> by_name;
  for (v1::Definition* definition : list) by_name[definition->name()] = definition;
  for (v1::Definition* definition : stub[scope]) {
    const auto found = by_name.find(definition->name());
    if (found != by_name.end() && definition->name() != "*") {
      Overlay(std::move(*definition), *found->second);
    } else {
      definition->add_labels("stub");
      list.push_back(definition);
    }
  }
  // Each scope is taken once, even if two long names have been cut to the same.
  stub.erase(scope);
  for (v1::Definition* definition : std::exchange(list, {})) {
    const std::string path = Cat(scope, scope.empty() ? "" : ".", definition->name());
    const bool is_class = definition->kind() == v1::DEFINITION_KIND_CLASS;
    *out.add_definitions() = std::move(*definition);
    if (is_class) MergeScope(path, source, stub, out);
  }
}

}  // namespace

void MergeStub(v1::ModuleApi stub, v1::ModuleApi& source) {
  Scopes source_scopes = ByScope(source);
  Scopes stub_scopes = ByScope(stub);
  v1::ModuleApi merged;
  MergeScope("", source_scopes, stub_scopes, merged);
  source.mutable_definitions()->Swap(merged.mutable_definitions());
  if (!stub.exports().empty()) source.mutable_exports()->Swap(stub.mutable_exports());
  if (!source.has_docstring() && stub.has_docstring()) source.set_docstring(stub.docstring());
  for (v1::Import& import : *stub.mutable_imports()) {
    import.set_type_checking(true);
    *source.add_imports() = std::move(import);
  }
}

}  // namespace tercet::cli
