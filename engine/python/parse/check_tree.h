// Whether a tree is well formed. A failure is a bug in Tercet, never in the source.

#ifndef TERCET_ENGINE_PYTHON_PARSE_CHECK_TREE_H_
#define TERCET_ENGINE_PYTHON_PARSE_CHECK_TREE_H_

#include "absl/status/status.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Checks that kinds are known, that subtrees tile their parent's range of nodes, that each
// child fills a field that its parent has with a kind that belongs there, and that spans
// nest, in order, on character boundaries.
absl::Status CheckTree(const Syntax& syntax);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_CHECK_TREE_H_
