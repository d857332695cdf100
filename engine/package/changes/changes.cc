#include "engine/package/changes/changes.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "engine/package/changes/signature_changes.h"
#include "engine/package/changes/version.h"
#include "engine/python/api/api_text.h"
#include "engine/python/flow/reader.h"

namespace tercet::package {
namespace {

using python::Definition;

// Classes may hold one another through their bases.
constexpr int kMaxClassDepth = 20;

// To a caller, a property is an attribute like any other.
std::string_view KindOfDefinition(const Definition& definition) {
  return definition.kind == Definition::kClass
             ? "class"
             : (definition.kind == Definition::kFunction ? "function" : "attribute");
}

bool IsConstructor(std::string_view name) { return name == "__init__" || name == "__new__"; }

class Differ {
 public:
  Differ(std::span<const Module> before, std::span<const Module> after)
      : old_(before), new_(after) {}

  std::vector<ApiChange> Run() && {
    // A definition that has several names is reported under its own, if that is public.
    for (const bool own : {true, false}) {
      own_pass_ = own;
      std::vector<bool> is_paired(new_.modules.size());
      for (int i = 0; i < std::ssize(old_.modules); ++i) {
        const std::string& name = old_.modules[i].name;
        const std::optional<int> now = Counterpart(name);
        if (now) is_paired[*now] = true;
        if (!IsPublicModule(name) && old_.modules.size() > 1) continue;
        if (now) {
          CompareMembers(name, old_.OfModule(i), new_.OfModule(*now), 0);
        } else if (own) {
          changes_.push_back({name, "removed", true, "the module was removed"});
        }
      }
      for (size_t i = 0; own && i < is_paired.size(); ++i) {
        if (!is_paired[i] && IsPublicModule(new_.modules[i].name))
          changes_.push_back({new_.modules[i].name, "added", false, "the module was added"});
      }
    }
    std::ranges::stable_sort(changes_, {}, &ApiChange::name);
    return std::move(changes_);
  }

 private:
  // A port often has another name than its original.
  std::optional<int> Counterpart(const std::string& name) const {
    if (old_.modules.size() == 1 && new_.modules.size() == 1) return 0;
    const bool renamed = !old_.Top().empty() && !new_.Top().empty();
    const std::string wanted = renamed ? Cat(new_.Top(), name.substr(old_.Top().size())) : name;
    const auto found = std::ranges::lower_bound(new_.modules, wanted, {}, &Module::name);
    if (found == new_.modules.end() || found->name != wanted) return std::nullopt;
    return static_cast<int>(found - new_.modules.begin());
  }

  void CompareMembers(const std::string& owner, const Version::Members& before,
                      const Version::Members& after, int depth) {
    for (const auto& [name, was] : before) {
      if (!was.is_public || (own_pass_ && !was.is_own) ||
          (depth == 0 && !own_pass_ && was.is_own && old_[was.place].kind != Definition::kClass))
        continue;
      if (depth > 0 && IsConstructor(name)) continue;
      const std::string path = JoinNames(owner, name);
      const auto now = after.find(name);
      if (now != after.end()) {
        if (depth == 0 && !now->second.is_public)
          Add(path, "no_longer_public", false, "it still exists, but is not exported");
        Compare(path, was.place, now->second.place, depth);
      } else if (depth > 0 ? removed_.insert(was.place).second
                           : !(old_[was.place].kind == Definition::kImport && Counterpart(path))) {
        Add(path, "removed", !python::flow::IsAmong(name, " __repr__ __str__ __ne__ __slots__ "),
            Cat("the ",
                old_[was.place].kind == Definition::kImport ? "import"
                                                            : KindOfDefinition(old_[was.place]),
                " was removed",
                after.contains("__getattr__") ? ", though __getattr__ may still give it" : ""));
      }
    }
    for (const auto& [name, now] : after) {
      const auto was = before.find(name);
      const Definition& added = new_[now.place];
      if (!now.is_public || (depth > 0 && (!now.is_own || IsConstructor(name))) ||
          added.kind == Definition::kImport)
        continue;
      const bool is_abstract = HasLabel(added, "abstractmethod");
      if (was == before.end() || !was->second.is_public) {
        Add(JoinNames(owner, name), "added", is_abstract,
            Cat("the ", is_abstract ? "abstract method" : KindOfDefinition(added), " was added"));
      } else if (is_abstract && !HasLabel(old_[was->second.place], "abstractmethod")) {
        Add(JoinNames(owner, name), "kind_changed", true, "it became abstract");
      }
    }
  }

  void Compare(const std::string& name, Place old_place, Place new_place, int depth) {
    const Definition was = old_.Called(old_place);
    const Definition now = new_.Called(new_place);
    if (was.kind == Definition::kImport || now.kind == Definition::kImport)
      return;  // It leads outside.
    const bool are_classes = was.kind == Definition::kClass && now.kind == Definition::kClass;
    if (are_classes && depth < kMaxClassDepth &&
        entered_[own_pass_ ? 0 : 1].emplace(old_place, new_place).second)
      CompareMembers(name, old_.OfClass(old_place), new_.OfClass(new_place), depth + 1);
    if (!compared_.emplace(old_place, new_place).second) return;
    if (KindOfDefinition(was) != KindOfDefinition(now))
      return Add(name, "kind_changed", true,
                 Cat("the ", KindOfDefinition(was), " became ",
                     now.kind > Definition::kFunction ? "an " : "a ", KindOfDefinition(now)));
    if (are_classes) return CompareClasses(name, old_place, new_place);
    if (HasLabel(was, "async") != HasLabel(now, "async"))
      Add(name, "kind_changed", true,
          HasLabel(now, "async") ? "it became async" : "it is no longer async");
    const auto needs_instance = [](const Definition& one) {
      return !HasLabel(one, "staticmethod") && !HasLabel(one, "classmethod");
    };
    if (!needs_instance(was) && needs_instance(now))
      Add(name, "kind_changed", true, "it can no longer be called on the class");
    if (was.signature && now.signature)
      AddSignatureChanges(name, *was.signature, *now.signature, changes_);
    if (was.kind == Definition::kFunction) return;
    const auto is_writable = [](const Definition& one) {
      return one.kind != Definition::kProperty || HasLabel(one, "writable") ||
             HasLabel(one, "cached");
    };
    if (is_writable(was) && !is_writable(now))
      Add(name, "now_read_only", true, "it became a property with no setter");
    if (TypesDiffer(was.annotation, now.annotation) && was.kind != Definition::kTypeAlias)
      Add(name, "annotation_changed", false,
          Cat("it was ", was.annotation, ", and is ", now.annotation));
    // What `__init__` assigns is how an attribute is computed, and a version is meant to change.
    if (ValuesDiffer(was.value, now.value) &&
        !(IsTypeLike(was) && !TypesDiffer(was.value, now.value)))
      Add(name, "value_changed",
          !HasLabel(was, "instance") && !HasLabel(now, "instance") && was.name != "__version__",
          Cat("it was ", was.value, ", and is ", now.value));
  }

  static bool IsTypeLike(const Definition& one) {
    return one.kind == Definition::kTypeAlias ||
           (one.value.ends_with(']') && !one.value.starts_with('['));
  }

  void CompareClasses(const std::string& name, Place old_place, Place new_place) {
    const std::optional<python::Signature> made = old_.Constructor(old_place);
    const std::optional<python::Signature> makes = new_.Constructor(new_place);
    if (made && makes) AddSignatureChanges(name + ".__init__", *made, *makes, changes_);
    const auto is_frozen = [](const Definition& one) {
      return std::ranges::any_of(one.decorators, [](const std::string& text) {
        return text.find("frozen=True") != std::string::npos;
      });
    };
    if (is_frozen(new_[new_place]) && !is_frozen(old_[old_place]))
      Add(name, "now_read_only", true, "it became frozen");
    const std::set<std::string_view> kept = new_.BaseNames(new_place);
    for (const std::string& base : old_[old_place].bases) {
      const std::string_view own = python::LastName(base);
      if (base.find('=') == std::string::npos && own != "object" && !kept.contains(own))
        Add(name, "base_removed", !own.starts_with('_'), Cat("it no longer derives from ", base));
    }
  }

  // Each pass may come upon the same change.
  void Add(const std::string& name, const char* change, bool breaking, std::string detail) {
    if (reported_.insert(Cat(name, " ", detail)).second)
      changes_.push_back({name, change, breaking, std::move(detail)});
  }

  const Version old_;
  const Version new_;
  bool own_pass_ = true;
  std::set<std::pair<Place, Place>> entered_[2];  // In each pass.
  std::set<std::pair<Place, Place>> compared_;
  std::set<Place> removed_;
  std::set<std::string> reported_;
  std::vector<ApiChange> changes_;
};

}  // namespace

std::vector<ApiChange> FindApiChanges(std::span<const Module> before,
                                      std::span<const Module> after) {
  return Differ(before, after).Run();
}

}  // namespace tercet::package
