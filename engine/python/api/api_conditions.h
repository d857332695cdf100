// Tells which clauses of an `if` run when a module is imported.

#ifndef TERCET_ENGINE_PYTHON_API_API_CONDITIONS_H_
#define TERCET_ENGINE_PYTHON_API_API_CONDITIONS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Whether the test is `TYPE_CHECKING`, alone or as an attribute.
bool IsTypeChecking(const Syntax& syntax, const Node& test);

// In order of rising doubt. A statement within another runs as the more doubtful of the two.
enum class Runs : uint8_t { kAlways, kMaybe, kForTypeCheckers, kNever };

class Clauses {
 public:
  // `version` is the minor version of Python 3. `statement` may be of any kind.
  Clauses(const Syntax& syntax, const Node& statement, int version);

  // `inner` is one of the statement's InnerStatements.
  Runs At(const Node& inner) const;

 private:
  std::vector<std::pair<uint32_t, Runs>> ends_;  // Where each clause ends.
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_API_API_CONDITIONS_H_
