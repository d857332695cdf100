#include "engine/package/linker.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/status.h"
#include "engine/package/graph.h"
#include "engine/package/stubs.h"
#include "engine/python/flow/known_functions.h"

namespace tercet::package {
namespace {

using python::Definition;
using python::ExportStep;

// The longest chain of imports that is followed.
constexpr int kMaxChain = 200;
// The work of one comparison or look-up, besides that of its bytes.
constexpr uint64_t kLookupWork = 16;

bool IsImport(const Definition& definition) { return definition.kind == Definition::kImport; }

bool IsDunder(std::string_view name) {
  return name.size() > 4 && name.starts_with("__") && name.ends_with("__");
}

// Keeps only the last binding of each top-level name, with its members.
void DropReboundNames(std::vector<Definition>& definitions) {
  absl::flat_hash_map<std::string, size_t> last;
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (definitions[i].scope.empty()) last[definitions[i].name] = i;
  }
  std::vector<Definition> kept;
  bool keep = false;
  for (size_t i = 0; i < definitions.size(); ++i) {
    Definition& one = definitions[i];
    if (one.scope.empty()) keep = one.name == "*" || last[one.name] == i;
    if (keep) kept.push_back(std::move(one));
  }
  definitions = std::move(kept);
}

// Replaces each class's bases by all of its ancestors.
void OrderAncestors(std::vector<Module>& modules) {
  std::map<Place, uint32_t> numbers;
  std::vector<Place> classes;
  const auto number = [&](Place place) {
    const auto [found, is_new] = numbers.emplace(place, classes.size());
    if (is_new) classes.push_back(place);
    return found->second;
  };
  for (int m = 0; m < std::ssize(modules); ++m) {
    for (int d = 0; d < std::ssize(modules[m].links); ++d) {
      if (!modules[m].links[d].ancestors.empty()) number({m, d});
    }
  }
  const auto ancestors = [&](size_t i) -> std::vector<Place>& {
    return modules[classes[i].module].links[classes[i].definition].ancestors;
  };
  Graph bases;
  while (bases.size() < classes.size()) {
    std::vector<uint32_t> own;
    for (const Place base : std::exchange(ancestors(bases.size()), {})) own.push_back(number(base));
    bases.push_back(std::move(own));
  }
  for (size_t i = 0; const std::vector<uint32_t>& order : MethodOrders(bases)) {
    for (const uint32_t ancestor : std::span(order).subspan(1))
      ancestors(i).push_back(classes[ancestor]);
    ++i;
  }
}

}  // namespace

void Linker::Add(int file, const std::string& path, std::string_view import_path,
                 python::ModuleApi api) {
  const bool is_stub = path.ends_with(".pyi");
  const auto path_in = [&](Entry& entry) -> std::string& {
    return is_stub ? entry.stub_path : entry.path;
  };
  const std::string first_name = ModuleName(import_path);
  std::string name = first_name;
  // Two files can have one name, as the tests of two projects do. Neither is dropped.
  for (int& copy = entries_[name].copies[is_stub ? 1 : 0]; !path_in(entries_[name]).empty();)
    name = Cat(first_name, "#", ++copy);
  Entry& module = entries_[name];
  module.name = name;
  path_in(module) = path;
  (is_stub ? module.stub : module.api) = std::move(api);
  module.is_package = IsPackageFile(path);
  module.files.push_back(file);
  if (!is_stub) module.source_file = file;
}

absl::Status Linker::Step() {
  const size_t pass = steps_done_ / entries_.size();
  const size_t index = steps_done_++ % entries_.size();
  if (index == 0) next_ = entries_.begin();
  Entry& module = (next_++)->second;
  if (pass == 0) {
    module.index = static_cast<int>(index);
    if (!module.stub_path.empty()) MergeStub(std::move(module.stub), module.api);
    IndexNames(module);
  } else if (pass == 1) {
    Expand(module, 0);
  } else {
    LinkDefinitions(module);
    LinkBases(module);
    ListDependencies(module);
  }
  return status_;
}

std::vector<Module> Linker::TakeModules() {
  std::vector<Module> modules;
  modules.reserve(entries_.size());
  for (auto& [name, entry] : entries_) modules.push_back(std::move(static_cast<Module&>(entry)));
  entries_.clear();
  OrderAncestors(modules);
  return modules;
}

bool Linker::Charge(uint64_t work, size_t bytes) {
  work_ += work + bytes;
  if (status_.ok() && work_ > max_work_) {
    status_ = Invalid("linking the modules' imports and __all__ takes over the limit of ",
                      max_work_, " steps; send fewer files");
  }
  if (status_.ok() && bytes > 0) status_ = reserve_(bytes);
  return status_.ok();
}

Linker::Entry* Linker::Find(std::string_view name) {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

void Linker::IndexNames(Entry& module) {
  module.names.clear();
  for (int i = 0; const Definition& definition : module.api.definitions) {
    if (definition.scope.empty()) module.names[definition.name] = i;
    ++i;
  }
}

const Linker::Entry* Linker::Expanded(std::string_view name, int depth) {
  Entry* module = depth > kMaxChain ? nullptr : Find(name);
  if (module != nullptr) Expand(*module, depth + 1);
  return module;
}

void Linker::Expand(Entry& module, int depth) {
  if (std::exchange(module.expanded, true)) return;
  if (module.names.contains("*")) ExpandStars(module, depth);
  if (!module.api.exports.empty()) RunExportSteps(module, depth);
}

std::vector<std::string> Linker::NamesOfStar(const Entry& from) {
  std::vector<std::string> names = from.exports.value_or(std::vector<std::string>());
  if (from.exports && from.unknown_exports.empty()) return names;
  if (!Charge(kLookupWork * from.api.definitions.size())) return {};
  for (const Definition& one : from.api.definitions) {
    if (!one.scope.empty() || one.name.starts_with('_') || one.name == "*" ||
        HasLabel(one, python::kTypeChecking))
      continue;
    // If `__all__` is computed, the best guess is that it also lists what the module defines.
    if (!from.exports ||
        (!from.exported.contains(one.name) && (!IsImport(one) || HasLabel(one, "star"))))
      names.push_back(one.name);
  }
  return names;
}

void Linker::ExpandStars(Entry& module, int depth) {
  // The module's own list stays whole meanwhile, since a cycle of imports may read it.
  std::vector<Definition> all;
  for (const Definition& definition : module.api.definitions) {
    const Entry* from = definition.name == "*"
                            ? Expanded(ParentName(AbsoluteName(module, definition.value)), depth)
                            : nullptr;
    if (!status_.ok()) return;
    if (from == nullptr) all.push_back(definition);
    if (from == nullptr || from == &module) continue;
    for (const std::string& name : NamesOfStar(*from)) {
      if (!Charge(0,
                  sizeof(Definition) + TextBytes(definition) + from->name.size() + 3 * name.size()))
        return;
      Definition& one = all.emplace_back(definition);
      one.name = name;
      one.value = JoinNames(from->name, name);
      one.labels.emplace_back("star");
    }
  }
  DropReboundNames(all);
  module.api.definitions = std::move(all);
  IndexNames(module);
}

std::string Linker::ExportSource(const Entry& module, const ExportStep& step) {
  if (step.action == ExportStep::kAddImported) return AbsoluteName(module, step.value);
  if (step.action != ExportStep::kAddFrom) return "";
  const std::string head = step.value.substr(0, step.value.find('.'));
  const auto bound = module.names.find(head);
  // In a package, `from .core import *` binds `core` too, though no definition shows it.
  const std::string path = (bound != module.names.end()
                                ? AbsoluteName(module, module.api.definitions[bound->second].value)
                                : JoinNames(module.name, head)) +
                           step.value.substr(head.size());
  if (!path.ends_with(".__all__")) return "";
  const std::string owner(ParentName(path));
  return Find(owner) != nullptr ? owner : Resolve(owner).path;
}

void Linker::RunExportSteps(Entry& module, int depth) {
  std::vector<std::string> names;
  for (const ExportStep& step : module.api.exports) {
    if (step.action == ExportStep::kClear) {
      names.clear();
      module.unknown_exports.clear();
    } else if (step.action == ExportStep::kAdd) {
      names.push_back(step.value);
    } else if (step.action == ExportStep::kRemove) {
      if (!Charge((kLookupWork + step.value.size()) * names.size())) return;
      std::erase(names, step.value);
    } else {
      const Entry* from = Expanded(ExportSource(module, step), depth);
      const bool listed = from != nullptr && from->exports;
      for (size_t i = 0; from != nullptr && from->exports && i < from->exports->size(); ++i) {
        const std::string& name = (*from->exports)[i];
        if (!Charge(0, 2 * (sizeof(std::string) + name.size()))) return;
        names.push_back(name);
      }
      if (!listed || !from->unknown_exports.empty()) module.unknown_exports.push_back(step.value);
    }
  }
  std::erase_if(names,
                [&](const std::string& name) { return !module.exported.insert(name).second; });
  module.exports = std::move(names);
}

Linker::Target Linker::Resolve(std::string path) {
  // A name in a package hides the submodule of that name, unless it only leads back to itself.
  for (std::set<std::string> seen; seen.size() < kMaxChain && seen.insert(path).second;) {
    const Entry* owner = nullptr;
    for (std::string_view name = ParentName(path);
         owner == nullptr && !name.empty() && Charge(kLookupWork + path.size());
         name = ParentName(name))
      owner = Find(name);
    if (owner == nullptr) break;
    const std::string rest = path.substr(owner->name.size() + 1);
    const std::string head = rest.substr(0, rest.find('.'));
    const auto found = owner->names.find(head);
    if (found == owner->names.end()) break;
    const Definition& definition = owner->api.definitions[found->second];
    if (!IsImport(definition)) return {std::move(path), owner->index, found->second};
    path = AbsoluteName(*owner, definition.value) + rest.substr(head.size());
  }
  return {std::move(path)};
}

void Linker::LinkDefinitions(Entry& module) {
  const std::string top_package = module.name.substr(0, module.name.find('.')) + ".";
  absl::flat_hash_set<std::string> public_classes;
  module.links.reserve(module.api.definitions.size());
  for (const Definition& definition : module.api.definitions) {
    const std::string& name = definition.name;
    Target target =
        IsImport(definition) ? Resolve(AbsoluteName(module, definition.value)) : Target();
    if (!Charge(0, sizeof(Link) + target.path.size())) return;
    bool is_public = !name.starts_with('_') || (IsDunder(name) && name != "__all__");
    if (IsImport(definition)) {
      // A package's `__init__` re-exports its own modules' names, but not those of other packages.
      const bool gathered =
          module.is_package && definition.scope.empty() && target.path.starts_with(top_package);
      is_public = is_public && (gathered || HasLabel(definition, "reexport"));
    }
    // Such a module mostly imports those names when they are first used.
    if (HasLabel(definition, python::kTypeChecking) && definition.scope.empty() &&
        module.stub_path.empty() && !module.names.contains("__getattr__"))
      is_public = false;
    if (!definition.scope.empty()) {
      is_public = is_public && public_classes.contains(definition.scope);
    } else if (module.exports) {
      is_public = module.exported.contains(name) || (is_public && !module.unknown_exports.empty());
    }
    if (is_public && definition.kind == Definition::kClass)
      public_classes.insert(JoinNames(definition.scope, name));
    module.links.push_back({is_public, std::move(target.path), target.module, target.definition});
  }
}

Origin Linker::OriginOf(const std::string& name) {
  if (const Entry* module = Find(name))
    return module->path.empty() ? Origin::kNative : Origin::kInternal;
  const std::string top = name.substr(0, name.find('.'));
  if (native_modules_.contains(name) || python::flow::IsNativeModule(top)) return Origin::kNative;
  if (python::flow::IsStandardModule(top)) return Origin::kStandard;
  const auto sibling = entries_.lower_bound(top + ".");
  const bool is_ours =
      Find(top) != nullptr || (sibling != entries_.end() && sibling->first.starts_with(top + "."));
  return top.empty() || is_ours ? Origin::kInternal : Origin::kThirdParty;
}

void Linker::LinkBases(Entry& module) {
  for (size_t i = 0; i < module.links.size(); ++i) {
    for (const std::string& base : module.api.definitions[i].bases) {
      const std::string name = base.substr(0, base.find('['));
      const Target target = Resolve(JoinNames(module.name, name));
      const Entry* const home = target.definition < 0 ? nullptr : Find(ParentName(target.path));
      if (home != nullptr && home->api.definitions[target.definition].kind == Definition::kClass)
        module.links[i].ancestors.push_back({target.module, target.definition});
    }
  }
}

void Linker::ListDependencies(Entry& module) {
  std::vector<Dependency>& dependencies = module.dependencies;
  absl::flat_hash_map<std::string, size_t> places;
  std::vector<bool> is_eager;
  for (const python::Import& import : module.api.imports) {
    std::string name = AbsoluteName(module, import.module);
    if (std::string submodule = JoinNames(name, import.name);
        Find(submodule) != nullptr || native_modules_.contains(submodule))
      name = std::move(submodule);
    if (name == module.name) continue;
    const auto [place, added] = places.emplace(name, dependencies.size());
    if (!Charge(name.size(), added ? sizeof(Dependency) + name.size() : 0)) return;
    if (added) {
      dependencies.push_back(
          {name, import.line, Find(name) != nullptr, false, false, OriginOf(name)});
      is_eager.push_back(false);
    }
    Dependency& dependency = dependencies[place->second];
    if (!import.type_checking && !import.deferred) is_eager[place->second] = true;
    dependency.type_checking =
        !is_eager[place->second] && (dependency.type_checking || import.type_checking);
    dependency.deferred = !is_eager[place->second] && (dependency.deferred || import.deferred);
  }
}

}  // namespace tercet::package
