// What only several modules together tell: where each name leads, and what is public.

#ifndef TERCET_CLIENT_CLI_PACKAGE_H_
#define TERCET_CLIENT_CLI_PACKAGE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tercet/v1/python_api.pb.h"

namespace tercet::cli {

struct Module {
  std::string name;
  bool is_package = false;
  std::string path;
  std::string stub_path;
  v1::ModuleApi api;  // After Package::Link: with its stub, and with star imports spelled out.
  v1::ModuleApi stub;
  std::vector<std::string> errors;  // As JSON.

  // Set by Package::Link.
  std::optional<std::vector<std::string>> exports;  // `__all__`.
  std::vector<std::string> unknown_exports;         // Parts of it that cannot be told.
  std::set<std::string> exported;                   // `exports`, to look up.
  std::map<std::string, int> names;                 // The module's own, by index of definition.
  enum State : uint8_t { kNew, kLinking, kLinked } state = kNew;
};

// Where a dotted path leads.
struct Target {
  std::string path;
  const Module* module = nullptr;  // Null if it is outside the package.
  int definition = -1;             // Negative for the module itself.
};

struct Dependency {
  std::string module;
  int line;
  bool internal;
  bool type_checking;  // These two hold of every import of it.
  bool deferred;
};

class Package {
 public:
  Module& Add(const std::string& name);
  // Call it once, after the last Add.
  void Link();

  const std::map<std::string, Module>& modules() const { return modules_; }

  // Of an import among the module's definitions, through any chain of imports.
  Target Follow(const Module& module, const v1::Definition& import) const;
  // For each of the module's definitions.
  std::vector<bool> PublicFlags(const Module& module) const;
  std::vector<Dependency> Dependencies(const Module& module) const;

 private:
  void LinkModule(Module& module, int depth);
  void ExpandStars(Module& module, int depth);
  void RunExportSteps(Module& module, int depth);
  const Module* Linked(const std::string& name, int depth);
  Target Resolve(std::string path) const;

  std::map<std::string, Module> modules_;
};

// No part of its name begins with an underscore.
bool IsPublicModule(std::string_view name);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_PACKAGE_H_
