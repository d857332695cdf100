// A module among the others of its package. tercet/v1/packages.proto describes each field.

#ifndef TERCET_ENGINE_PACKAGE_MODULE_H_
#define TERCET_ENGINE_PACKAGE_MODULE_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/api/api.h"

namespace tercet::package {

// Where a definition is: two indexes.
struct Place {
  auto operator<=>(const Place&) const = default;

  int module;
  int definition;
};

// The values are those of tercet.v1.ModuleOrigin.
enum class Origin : uint8_t { kInternal = 1, kStandard, kThirdParty, kNative };

// What the other modules tell of one definition.
struct Link {
  bool is_public = false;
  std::string target;      // For an import: the dotted path at the end of its chain.
  int target_module = -1;  // These two are indexes, or -1 unless the target is a definition.
  int target_definition = -1;
  std::vector<Place>
      ancestors;  // For a class: its bases among the modules, in the order in which Python looks.
};

struct Dependency {
  std::string module;
  int line;
  bool internal;
  // Both are false if any import of the module runs when the importer is loaded.
  bool type_checking;  // One is under TYPE_CHECKING.
  bool deferred;       // One is in a function, or lazy.
  Origin origin;
};

struct Module {
  std::string name;
  bool is_package = false;
  std::string path;
  std::string stub_path;
  std::vector<int> files;
  int source_file = -1;     // Which of them is no stub.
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

// "a.b" for "a.b.c", and "" for "a".
std::string_view ParentName(std::string_view path);

// Of a dotted path that `module` imports. A relative one that climbs out of the package stays so.
std::string AbsoluteName(const Module& module, std::string_view path);

bool HasLabel(const python::Definition& definition, std::string_view label);

// About how large it is as a message.
size_t TextBytes(const python::Definition& definition);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_MODULE_H_
