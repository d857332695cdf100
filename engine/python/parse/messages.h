// Plain words for the faults of the lexer and the grammar.

#ifndef TERCET_ENGINE_PYTHON_PARSE_MESSAGES_H_
#define TERCET_ENGINE_PYTHON_PARSE_MESSAGES_H_

#include "engine/python/parse/line_table.h"
#include "engine/python/parse/source.h"
#include "kernels/python/fault.h"

namespace tercet::python {

Problem Describe(const LineTable& lines, const Fault& fault);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_MESSAGES_H_
