// The values of tokens: strings, numbers and names.

#ifndef TERCET_ENGINE_PYTHON_LITERALS_H_
#define TERCET_ENGINE_PYTHON_LITERALS_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {

// Checks a token that has kNeedsHostCheck, and sets its `letter`. On an error,
// `offset` is where to point.
absl::Status CheckToken(std::string_view text, Token& token, uint32_t& offset);

// Appends the value that tercet.v1.Tree gives for `node`, if it has one. The
// tokens must have passed CheckToken.
void AppendValue(std::string_view text, std::span<const Token> tokens, const Node& node,
                 std::string& out);

// "invalid character '€' (U+20AC)", for the character at `offset`.
std::string InvalidCharacterMessage(std::string_view text, size_t offset);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_LITERALS_H_
