// Replaces arithmetic on literals by its result.

#ifndef TERCET_ENGINE_PYTHON_PARSE_FOLD_H_
#define TERCET_ENGINE_PYTHON_PARSE_FOLD_H_

#include <span>

#include "engine/python/parse/syntax.h"

namespace tercet::python {

// `nodes` are the nodes of `syntax`. They are rewritten in place, and `syntax` then points to
// `values`.
void FoldConstants(Syntax& syntax, std::span<Node> nodes, FoldedValues& values);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_FOLD_H_
