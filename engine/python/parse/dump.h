// A tree as the text of CPython 3.15's `ast.dump(tree, include_attributes=True)`.

#ifndef TERCET_ENGINE_PYTHON_PARSE_DUMP_H_
#define TERCET_ENGINE_PYTHON_PARSE_DUMP_H_

#include <string>

#include "engine/python/parse/line_table.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Uses no recursion, so a tree may have any depth.
std::string Dump(const Syntax& syntax, const LineTable& lines);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_DUMP_H_
