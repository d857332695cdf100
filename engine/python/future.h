// The one check that `ast.parse` makes on a finished tree.

#ifndef TERCET_ENGINE_PYTHON_FUTURE_H_
#define TERCET_ENGINE_PYTHON_FUTURE_H_

#include <optional>
#include <span>
#include <string_view>

#include "engine/python/source.h"
#include "kernels/python/node.h"

namespace tercet::python {

// Each name in the `from __future__` imports that begin a module must be a feature.
std::optional<SyntaxError> CheckFutureImports(std::string_view text, std::span<const Node> nodes);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_FUTURE_H_
