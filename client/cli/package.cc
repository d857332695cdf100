#include "client/cli/package.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "client/cli/output/api_text.h"
#include "client/cli/stubs.h"

namespace tercet::cli {
namespace {

constexpr int kMaxChain = 200;  // Of imports, which may form a ring.
constexpr size_t kNone = std::string::npos;

bool IsImport(const v1::Definition& definition) {
  return definition.kind() == v1::DEFINITION_KIND_IMPORT;
}

std::string Parent(const std::string& path) {
  return path.substr(0, path.rfind('.') == kNone ? 0 : path.rfind('.'));
}
std::string Join(std::string_view a, std::string_view b) {
  return Cat(a, a.empty() || b.empty() ? "" : ".", b);
}

// A relative path that climbs out of the package stays as it is.
std::string Absolute(const Module& module, const std::string& path) {
  const size_t dots = std::min(path.size(), path.find_first_not_of('.'));
  if (dots == 0) return path;
  std::string base = module.name;
  for (size_t i = module.is_package ? 1 : 0; i < dots; ++i) base = Parent(base);
  return base.empty() ? path : Join(base, path.substr(dots));
}

void IndexNames(Module& module) {
  module.names.clear();
  for (int i = 0; i < module.api.definitions_size(); ++i) {
    if (module.api.definitions(i).scope().empty())
      module.names[module.api.definitions(i).name()] = i;
  }
}

bool IsDunder(std::string_view name) {
  return name.size() > 4 && name.starts_with("__") && name.ends_with("__");
}

}  // namespace

bool IsPublicModule(std::string_view name) {
  return !name.starts_with('_') && name.find("._") == kNone;
}

Module& Package::Add(const std::string& name) {
  Module& module = modules_[name];
  module.name = name;
  return module;
}

void Package::Link() {
  for (auto& [name, module] : modules_) {
    if (!module.stub_path.empty()) MergeStub(std::move(module.stub), module.api);
    IndexNames(module);
  }
  for (auto& [name, module] : modules_) LinkModule(module, 0);
}

const Module* Package::Linked(const std::string& name, int depth) {
  const auto found = modules_.find(name);
  if (found == modules_.end() || depth > kMaxChain) return nullptr;
  LinkModule(found->second, depth + 1);
  return &found->second;
}

void Package::LinkModule(Module& module, int depth) {
  if (module.state != Module::kNew) return;
  module.state = Module::kLinking;
  ExpandStars(module, depth);
  RunExportSteps(module, depth);
  module.state = Module::kLinked;
}

void Package::ExpandStars(Module& module, int depth) {
  if (!module.names.contains("*")) return;
  std::vector<v1::Definition> all;
  for (const v1::Definition& definition : module.api.definitions()) {
    const Module* from = definition.name() == "*"
                             ? Linked(Parent(Absolute(module, definition.value())), depth)
                             : nullptr;
    if (from == nullptr) {
      all.push_back(definition);
      continue;
    }
    std::vector<std::string> names = from->exports.value_or(std::vector<std::string>());
    for (const v1::Definition& other : from->api.definitions()) {
      // Of a list that is computed, the best guess is what the module has by itself.
      const bool taken = !from->exports || (!from->unknown_exports.empty() &&
                                            !from->exported.contains(other.name()) &&
                                            (!IsImport(other) || HasLabel(other, "star")));
      if (taken && other.scope().empty() && !other.name().starts_with('_') && other.name() != "*")
        names.push_back(other.name());
    }
    for (const std::string& name : from == &module ? std::vector<std::string>() : names) {
      v1::Definition& one = all.emplace_back(definition);
      one.set_name(name);
      one.set_value(Join(from->name, name));
      one.add_labels("star");
    }
  }
  // The last binding of a name stays, with its members.
  std::map<std::string, size_t> last;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].scope().empty()) last[all[i].name()] = i;
  }
  module.api.clear_definitions();
  bool kept = false;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].scope().empty()) kept = all[i].name() == "*" || last[all[i].name()] == i;
    if (kept) *module.api.add_definitions() = std::move(all[i]);
  }
  IndexNames(module);
}

void Package::RunExportSteps(Module& module, int depth) {
  if (module.api.exports().empty()) return;
  std::vector<std::string> names;
  for (const v1::ExportStep& step : module.api.exports()) {
    const std::string& value = step.value();
    std::string source;  // The module whose list it adds.
    if (step.action() == v1::EXPORT_ACTION_CLEAR) {
      names.clear();
      module.unknown_exports.clear();
    } else if (step.action() == v1::EXPORT_ACTION_ADD) {
      names.push_back(value);
    } else if (step.action() == v1::EXPORT_ACTION_REMOVE) {
      std::erase(names, value);
    } else {
      if (step.action() == v1::EXPORT_ACTION_ADD_IMPORTED) source = Absolute(module, value);
      if (step.action() == v1::EXPORT_ACTION_ADD_FROM) {
        const std::string head = value.substr(0, value.find('.'));
        const auto bound = module.names.find(head);
        // `from .core import *` binds `core` in a package too.
        const std::string path =
            (bound != module.names.end()
                 ? Absolute(module, module.api.definitions(bound->second).value())
                 : Join(module.name, head)) +
            value.substr(head.size());
        if (path.ends_with(".__all__"))
          source = modules_.contains(Parent(path)) ? Parent(path) : Resolve(Parent(path)).path;
      }
      const Module* from = Linked(source, depth);
      if (from != nullptr && from->exports) {
        names.insert(names.end(), from->exports->begin(), from->exports->end());
      }
      if (from == nullptr || !from->exports || !from->unknown_exports.empty())
        module.unknown_exports.push_back(value);
    }
  }
  std::erase_if(names,
                [&](const std::string& name) { return !module.exported.insert(name).second; });
  module.exports = std::move(names);
}

Target Package::Resolve(std::string path) const {
  std::set<std::string> seen;
  for (;;) {
    std::string owner = Parent(path);
    while (!owner.empty() && !modules_.contains(owner)) owner = Parent(owner);
    const auto submodule = modules_.find(path);
    // A name in a package hides its submodule, unless it only leads back here.
    if (!owner.empty() && seen.size() < kMaxChain && seen.insert(path).second) {
      const Module& module = modules_.at(owner);
      const std::string rest = path.substr(owner.size() + 1);
      const std::string head = rest.substr(0, rest.find('.'));
      if (const auto found = module.names.find(head); found != module.names.end()) {
        const v1::Definition& definition = module.api.definitions(found->second);
        if (!IsImport(definition)) return {path, &module, found->second};
        path = Absolute(module, definition.value()) + rest.substr(head.size());
        continue;
      }
    }
    return {path, submodule == modules_.end() ? nullptr : &submodule->second};
  }
}

Target Package::Follow(const Module& module, const v1::Definition& import) const {
  return Resolve(Absolute(module, import.value()));
}

std::vector<bool> Package::PublicFlags(const Module& module) const {
  const std::string top = module.name.substr(0, module.name.find('.')) + ".";
  std::vector<bool> flags;
  std::set<std::string> public_scopes;
  for (const v1::Definition& definition : module.api.definitions()) {
    const std::string& name = definition.name();
    bool is_public = !name.starts_with('_') || (IsDunder(name) && name != "__all__");
    if (IsImport(definition)) {
      const bool marked = HasLabel(definition, "reexport");
      // A package gathers its own modules' names, but not what a star drags in from elsewhere.
      const bool gathered = module.is_package && definition.scope().empty() &&
                            Follow(module, definition).path.starts_with(top);
      is_public = is_public && (marked || gathered);
    }
    if (!definition.scope().empty()) {
      is_public = is_public && public_scopes.contains(definition.scope());
    } else if (module.exports) {
      is_public = module.exported.contains(name) || (is_public && !module.unknown_exports.empty());
    }
    if (is_public && definition.kind() == v1::DEFINITION_KIND_CLASS)
      public_scopes.insert(Join(definition.scope(), name));
    flags.push_back(is_public);
  }
  return flags;
}

std::vector<Dependency> Package::Dependencies(const Module& module) const {
  std::vector<Dependency> dependencies;
  std::map<std::string, size_t> places;
  for (const v1::Import& import : module.api.imports()) {
    std::string name = Absolute(module, import.module());
    if (modules_.contains(Join(name, import.name()))) name = Join(name, import.name());
    if (name == module.name) continue;
    const auto [place, added] = places.emplace(name, dependencies.size());
    if (added) dependencies.push_back({name, import.line(), modules_.contains(name), true, true});
    dependencies[place->second].type_checking &= import.type_checking();
    dependencies[place->second].deferred &= import.deferred();
  }
  return dependencies;
}

}  // namespace tercet::cli
