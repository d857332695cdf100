// What differs between two versions of a package's public API. docs/api.md has the rules.

#ifndef TERCET_ENGINE_PACKAGE_CHANGES_CHANGES_H_
#define TERCET_ENGINE_PACKAGE_CHANGES_CHANGES_H_

#include <span>
#include <string>
#include <vector>

#include "engine/package/module.h"

namespace tercet::package {

struct ApiChange {
  std::string name;
  const char* change;
  bool breaking;
  std::string detail;
};

// Both are linked, and in order of name.
std::vector<ApiChange> FindApiChanges(std::span<const Module> before,
                                      std::span<const Module> after);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CHANGES_CHANGES_H_
