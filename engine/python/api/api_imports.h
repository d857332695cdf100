// A module's imports, and the steps by which it builds `__all__`.

#ifndef TERCET_ENGINE_PYTHON_API_API_IMPORTS_H_
#define TERCET_ENGINE_PYTHON_API_API_IMPORTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/python/api/api.h"

namespace tercet::python {

// The module of a `from` import, with its leading dots.
std::string ModuleOf(const Syntax& syntax, const Node& import_from);

// Finds the imports at any depth, in source order.
std::vector<Import> FindImports(const Syntax& syntax, const LineTable& lines);

// Follows what a module's statements do to `__all__`, and to the lists that it is built from.
class ExportTracker {
 public:
  explicit ExportTracker(const Syntax& syntax) : syntax_(syntax) {}

  // An assignment in a `conditional` statement adds to a list instead of replacing it, since either
  // branch may run.
  void Add(const Node& statement, bool conditional);
  std::vector<ExportStep> Finish() &&;

 private:
  void AddCall(const Node& call);
  void AddAssignment(const Node& statement, const Node& value, bool replaces);
  std::vector<ExportStep> NamesIn(const Node& list);

  const Syntax& syntax_;
  std::map<std::string_view, std::vector<ExportStep>> lists_;
  std::string changer_;         // A function that changes `__all__` when it is called.
  int64_t budget_ = 1'000'000;  // Limits the steps that are copied, since `a += a` doubles them.
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_API_API_IMPORTS_H_
