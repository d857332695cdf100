// Plain words for the faults of the lexer and the grammar.

#ifndef TERCET_ENGINE_PYTHON_MESSAGES_H_
#define TERCET_ENGINE_PYTHON_MESSAGES_H_

#include <string_view>

#include "engine/python/source.h"
#include "kernels/python/fault.h"

namespace tercet::python {

SyntaxError Describe(std::string_view text, const Fault& fault);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_MESSAGES_H_
