// The values of tokens: strings, numbers and names.

#ifndef TERCET_ENGINE_PYTHON_PARSE_LITERALS_H_
#define TERCET_ENGINE_PYTHON_PARSE_LITERALS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/python/parse/source.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

struct BadToken {
  uint32_t index;
  Problem problem;
};

// The first invalid name, and the first invalid literal before it.
struct HostCheck {
  std::optional<BadToken> name;
  std::optional<BadToken> literal;
  bool ascii_names = true;
};

// Checks the tokens that have kNeedsHostCheck, and sets their `letter`.
HostCheck CheckTokens(std::string_view text, std::span<Token> tokens);

// Appends a node's name or constant value as text, if it has one. The tokens must have passed
// CheckTokens. Tokens before the node may be left out of `syntax`.
void AppendValue(const Syntax& syntax, const Node& node, std::string& out);
std::string ValueOf(const Syntax& syntax, const Node& node);

// A fast path: the value as a view of the source, if it needs no decoding and no tokens.
std::optional<std::string_view> PlainValue(const Syntax& syntax, const Node& node);

// Python's `repr` of a constant.
void AppendRepr(const Syntax& syntax, const Node& node, std::string& out);

// "invalid character '€' (U+20AC)", for the character at `offset`.
std::string InvalidCharacterMessage(std::string_view text, size_t offset);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_LITERALS_H_
