// Parts of a tree, as the text that an API shows.

#ifndef TERCET_ENGINE_PYTHON_API_API_TEXT_H_
#define TERCET_ENGINE_PYTHON_API_API_TEXT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/api/api.h"

namespace tercet::python {

// A node's source on one line, without comments, or the `repr` of a folded constant. Text over
// 4,096 bytes is cut, and ends in "…". Empty for a null node.
std::string SourceOf(const Syntax& syntax, const Node* node);
std::vector<std::string> SourcesOf(const Syntax& syntax, const Node& parent, Field field);

// The name in that field, or "".
std::string NameOf(const Syntax& syntax, const Node& parent, Field field = Field::kName);

// "B" for `a.B`, `a.B[T]` or `a.B(x)`.
inline std::string_view LastName(std::string_view expression) {
  expression = expression.substr(0, expression.find_first_of("(["));
  return expression.substr(expression.rfind('.') + 1);
}

// If `statement` is a docstring, its text as `inspect.cleandoc` gives it.
std::optional<std::string> DocstringOf(const Syntax& syntax, const Node* statement);

// Returns nullopt if the function's header does not parse.
std::optional<Signature> SignatureOf(const Syntax& syntax, const Node& function);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_API_API_TEXT_H_
