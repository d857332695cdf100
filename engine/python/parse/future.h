// The one check that `ast.parse` makes on a finished tree.

#ifndef TERCET_ENGINE_PYTHON_PARSE_FUTURE_H_
#define TERCET_ENGINE_PYTHON_PARSE_FUTURE_H_

#include <optional>

#include "engine/python/parse/source.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Each name in the `from __future__` imports that begin a module must be a feature.
std::optional<Problem> CheckFutureImports(const Syntax& syntax);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_FUTURE_H_
