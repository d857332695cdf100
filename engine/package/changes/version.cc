#include "engine/package/changes/version.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "engine/python/api/api_text.h"
#include "engine/python/flow/reader.h"

namespace tercet::package {
namespace {

using python::Definition;
using python::Parameter;

// The decorator or the base that makes a constructor of its fields, or null.
const std::string* FieldMaker(const Definition& owner) {
  for (const std::vector<std::string>* list : {&owner.decorators, &owner.bases}) {
    for (const std::string& one : *list) {
      if (python::flow::IsAmong(python::LastName(one), " dataclass define frozen NamedTuple "))
        return &one;
    }
  }
  return nullptr;
}

void Rename(const std::map<std::string_view, std::string_view>& names, std::string& text) {
  std::string renamed;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    while (end < text.size() && (absl::ascii_isalnum(text[end]) || text[end] == '_')) ++end;
    end = std::max(end, at + 1);
    const std::string_view word = std::string_view(text).substr(at, end - at);
    const auto found = names.find(word);
    renamed += found != names.end() ? found->second : word;
  }
  text = renamed;
}

}  // namespace

Version::Version(std::span<const Module> all) : modules(all), typing_aliases_(all.size()) {
  for (size_t i = 0; i < all.size(); ++i) {
    for (const Definition& one : all[i].api.definitions) {
      if (one.kind == Definition::kImport && one.value.starts_with("typing.") &&
          python::LastName(one.value) != one.name)
        typing_aliases_[i][one.name] = python::LastName(one.value);
    }
  }
}

Definition Version::Called(Place place) const {
  Definition copy = (*this)[place];
  const auto& aliases = typing_aliases_[place.module];
  Rename(aliases, copy.annotation);
  if (!copy.signature) return copy;
  std::vector<Parameter>& parameters = copy.signature->parameters;
  if (!copy.scope.empty() && !HasLabel(copy, "staticmethod") && !parameters.empty() &&
      parameters[0].kind < Parameter::kVarPositional)
    parameters.erase(parameters.begin());
  for (Parameter& one : parameters) Rename(aliases, one.annotation);
  Rename(aliases, copy.signature->returns);
  return copy;
}

Version::Members Version::OfModule(int module) const {
  Members members;
  for (int i = 0; i < std::ssize(modules[module].links); ++i) {
    Checkpoint();
    const Link& link = modules[module].links[i];
    const Definition& definition = (*this)[{module, i}];
    if (!definition.scope.empty() || definition.name == "*") continue;
    const Place target = {link.target_module, link.target_definition};
    Member member = {{module, i}, link.is_public, true};
    if (target.definition >= 0 && ParentName(link.target) == modules[target.module].name) {
      member = {target, link.is_public, false};
    } else if (const auto same = members.find(definition.value);
               same != members.end() && (*this)[same->second.place].kind <= Definition::kFunction) {
      member = {same->second.place, link.is_public, false};  // As in `name = _name`.
    }
    members[definition.name] = member;
  }
  return members;
}

std::vector<Place> Version::Order(Place place) const {
  std::vector<Place> order = modules[place.module].links[place.definition].ancestors;
  order.insert(order.begin(), place);
  return order;
}

std::vector<Place> Version::OwnMembers(Place owner) const {
  std::vector<Place> members;
  const std::vector<Definition>& all = modules[owner.module].api.definitions;
  const std::string scope = JoinNames(all[owner.definition].scope, all[owner.definition].name);
  for (int i = owner.definition + 1; i < std::ssize(all) && all[i].scope.size() >= scope.size();
       ++i) {
    Checkpoint();
    if (all[i].scope == scope) members.push_back({owner.module, i});
  }
  return members;
}

Version::Members Version::OfClass(Place place) const {
  Members members;
  for (const Place owner : Order(place)) {
    for (Place member : OwnMembers(owner)) {
      const std::string& name = (*this)[member].name;
      const auto same = members.find((*this)[member].value);
      if (same != members.end() && (*this)[same->second.place].kind == Definition::kFunction)
        member = same->second.place;
      members.emplace(
          name, Member{member, !name.starts_with('_') || name.ends_with("__"), owner == place});
    }
  }
  return members;
}

std::set<std::string_view> Version::BaseNames(Place place) const {
  std::set<std::string_view> names;
  for (const Place owner : Order(place)) {
    if (owner != place) names.insert((*this)[owner].name);
    for (const std::string& base : (*this)[owner].bases) names.insert(python::LastName(base));
  }
  return names;
}

void Version::AddFields(Place owner, python::Signature& signature) const {
  const std::string* const maker = FieldMaker((*this)[owner]);
  if (maker == nullptr) return;
  bool by_keyword = maker->find("kw_only=True") != std::string::npos;
  for (const Place member : OwnMembers(owner)) {
    const Definition& field = (*this)[member];
    const std::string options = python::LastName(field.value) == "field" ? field.value : "";
    by_keyword = by_keyword || python::LastName(field.annotation) == "KW_ONLY";
    if (field.kind <= Definition::kProperty || field.annotation.empty() ||
        HasLabel(field, "instance") ||
        python::flow::IsAmong(python::LastName(field.annotation), " ClassVar KW_ONLY ") ||
        options.find("init=False") != std::string::npos)
      continue;
    const bool has_default =
        options.empty() ? !field.value.empty() : options.find("default") != std::string::npos;
    // Its annotation and its value are compared as an attribute's.
    const Parameter added = {by_keyword || options.find("kw_only=True") != std::string::npos
                                 ? Parameter::kKeywordOnly
                                 : Parameter::kPositionalOrKeyword,
                             field.name, "", has_default ? "..." : ""};
    Checkpoint(std::ssize(signature.parameters));
    const auto same = std::ranges::find(signature.parameters, field.name, &Parameter::name);
    (same != signature.parameters.end() ? *same : signature.parameters.emplace_back()) = added;
  }
}

std::optional<python::Signature> Version::Constructor(Place place) const {
  const std::vector<Place> order = Order(place);
  for (const Place owner : order) {
    for (const char* name : {"__init__", "__new__"}) {
      for (const Place member : OwnMembers(owner)) {
        if ((*this)[member].name != name) continue;
        std::optional<python::Signature> signature = Called(member).signature;
        if (signature) signature->returns.clear();
        return signature;
      }
    }
    if (FieldMaker((*this)[owner]) == nullptr) continue;
    python::Signature fields;
    for (const Place each : std::views::reverse(order)) AddFields(each, fields);
    std::ranges::stable_sort(fields.parameters, {}, &Parameter::kind);
    return fields;
  }
  std::set<std::string_view> outside = BaseNames(place);
  for (const Place owner : order) outside.erase((*this)[owner].name);
  std::erase_if(outside, [](std::string_view name) {
    return python::flow::IsAmong(name, " object ABC Generic Protocol ");
  });
  return outside.empty() && (*this)[place].decorators.empty() ? std::optional(python::Signature())
                                                              : std::nullopt;
}

std::string_view Version::Top() const {
  const auto top = [](const Module& module) {
    return std::string_view(module.name).substr(0, module.name.find('.'));
  };
  return !modules.empty() && top(modules.front()) == top(modules.back()) ? top(modules.front())
                                                                         : "";
}

}  // namespace tercet::package
