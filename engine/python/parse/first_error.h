// Of all that is wrong with a file, the one error that CPython reports.

#ifndef TERCET_ENGINE_PYTHON_PARSE_FIRST_ERROR_H_
#define TERCET_ENGINE_PYTHON_PARSE_FIRST_ERROR_H_

#include <optional>
#include <span>

#include "engine/python/parse/line_table.h"
#include "engine/python/parse/literals.h"
#include "kernels/python/lexer.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {

std::optional<Problem> FirstError(const LineTable& lines, std::span<const Token> tokens,
                                  const LexResult& lexed, const HostCheck& check,
                                  const ParseOutcome& parsed);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_FIRST_ERROR_H_
