// One version of a package, as a caller sees it.

#ifndef TERCET_ENGINE_PACKAGE_CHANGES_VERSION_H_
#define TERCET_ENGINE_PACKAGE_CHANGES_VERSION_H_

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "engine/package/module.h"

namespace tercet::package {

class Version {
 public:
  struct Member {
    Place place;  // Past any imports and aliases.
    bool is_public;
    bool is_own;  // Neither imported nor inherited.
  };
  using Members = std::map<std::string_view, Member>;

  explicit Version(std::span<const Module> all);

  const python::Definition& operator[](Place place) const {
    return modules[place.module].api.definitions[place.definition];
  }
  // A copy as callers see it: with no `self`, and with `typing`'s own names for those that it was
  // imported under.
  python::Definition Called(Place place) const;

  Members OfModule(int module) const;
  Members OfClass(Place place) const;
  // The last parts of the names of its bases, and of theirs.
  std::set<std::string_view> BaseNames(Place place) const;
  // What its `__init__` or `__new__` takes, or its fields if they make one. Nothing if an unknown
  // base may have one.
  std::optional<python::Signature> Constructor(Place place) const;
  // Its one top-level name, or "" if it has several.
  std::string_view Top() const;

  const std::span<const Module> modules;

 private:
  // The class, and then its ancestors.
  std::vector<Place> Order(Place place) const;
  std::vector<Place> OwnMembers(Place owner) const;
  void AddFields(Place owner, python::Signature& signature) const;

  std::vector<std::map<std::string_view, std::string_view>> typing_aliases_;  // For each module.
};

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CHANGES_VERSION_H_
