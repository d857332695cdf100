// A tree as the text of CPython 3.15's `ast.dump(tree, include_attributes=True)`.

#ifndef TERCET_ENGINE_PYTHON_DUMP_H_
#define TERCET_ENGINE_PYTHON_DUMP_H_

#include <span>
#include <string>
#include <string_view>

#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {

// Uses no recursion, so a tree may have any depth.
std::string Dump(std::string_view text, std::span<const Token> tokens, std::span<const Node> nodes);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_DUMP_H_
