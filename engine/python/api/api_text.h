// Parts of a tree, as the text that an API shows.

#ifndef TERCET_ENGINE_PYTHON_API_API_TEXT_H_
#define TERCET_ENGINE_PYTHON_API_API_TEXT_H_

#include <optional>
#include <string>
#include <vector>

#include "engine/python/api/api.h"

namespace tercet::python {

// Its source on one line, less comments; of a folded constant, its `repr`. Past 4,096 bytes it
// is cut, and ends in "…". Empty for null.
std::string SourceOf(const Syntax& syntax, const Node* node);
std::vector<std::string> SourcesOf(const Syntax& syntax, const Node& parent, Field field);

// The name in that field, or "".
std::string NameOf(const Syntax& syntax, const Node& parent, Field field = Field::kName);

// If `statement` is a docstring, its text as `inspect.cleandoc` gives it.
std::optional<std::string> DocstringOf(const Syntax& syntax, const Node* statement);

// Nothing if the header does not parse.
std::optional<Signature> SignatureOf(const Syntax& syntax, const Node& function);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_API_API_TEXT_H_
