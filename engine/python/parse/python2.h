// Recognises Python 2 source by the errors that it causes.

#ifndef TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_
#define TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/python/fault.h"
#include "kernels/python/token.h"

namespace tercet::python {

// If the fault is Python 2 syntax, returns a message that names it. `line` holds a logical line's
// tokens, up to and including the one at which the parser stopped.
std::optional<std::string> Python2Message(std::string_view text, std::span<const Token> line,
                                          const Fault& fault);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_
