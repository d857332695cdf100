// Plain words for the faults of the lexer and the grammar.

#ifndef TERCET_ENGINE_PYTHON_MESSAGES_H_
#define TERCET_ENGINE_PYTHON_MESSAGES_H_

#include "engine/python/line_table.h"
#include "engine/python/source.h"
#include "kernels/python/fault.h"

namespace tercet::python {

Problem Describe(const LineTable& lines, const Fault& fault);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_MESSAGES_H_
