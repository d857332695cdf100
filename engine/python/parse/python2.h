// Knows Python 2 by the errors that it makes.

#ifndef TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_
#define TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/python/fault.h"
#include "kernels/python/token.h"

namespace tercet::python {

// A message that names the old syntax, if that is what the fault is. `line` has a logical
// line's tokens, up to and with the one at which the parser stopped.
std::optional<std::string> Python2Message(std::string_view text, std::span<const Token> line,
                                          const Fault& fault);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_PYTHON2_H_
