// A module among the others of its package. tercet/v1/packages.proto describes each field.

#ifndef TERCET_ENGINE_PACKAGE_MODULE_H_
#define TERCET_ENGINE_PACKAGE_MODULE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/api/api.h"

namespace tercet::package {

// What the other modules tell of one definition.
struct Link {
  bool is_public = false;
  std::string target;      // For an import: the dotted path at the end of its chain.
  int target_module = -1;  // These two are indexes, or -1 unless the target is a definition.
  int target_definition = -1;
};

struct Dependency {
  std::string module;
  int line;
  bool internal;
  bool type_checking;  // Every import of the module is under TYPE_CHECKING.
  bool deferred;       // Every import of the module is in a function, or lazy.
};

struct Module {
  std::string name;
  bool is_package = false;
  std::string path;
  std::string stub_path;
  std::vector<int> files;
  python::ModuleApi api;    // Joined with the stub's, and with star imports expanded.
  std::vector<Link> links;  // One for each of `api.definitions`.
  std::optional<std::vector<std::string>> exports;  // `__all__`.
  std::vector<std::string> unknown_exports;         // Its parts that only running it would tell.
  std::vector<Dependency> dependencies;
};

// "a/b.py" is a.b. "a/__init__.py" and "a-stubs/__init__.pyi" are a.
std::string ModuleName(std::string_view import_path);
// Whether it is a package's `__init__`.
bool IsPackageFile(std::string_view path);

// No part of its name begins with an underscore.
bool IsPublicModule(std::string_view name);

// "a.b" for "a" and "b". Either may be empty.
std::string JoinNames(std::string_view outer, std::string_view inner);

// About how large it is as a message.
size_t TextBytes(const python::Definition& definition);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_MODULE_H_
