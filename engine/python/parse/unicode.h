// Characters as CPython 3.15 knows them.

#ifndef TERCET_ENGINE_PYTHON_PARSE_UNICODE_H_
#define TERCET_ENGINE_PYTHON_PARSE_UNICODE_H_

#include <optional>
#include <string>
#include <string_view>

namespace tercet::python {

bool CanStartName(char32_t code);
bool CanContinueName(char32_t code);
bool IsPrintable(char32_t code);

// The NFKC form of UTF-8 text.
std::string NormalizeName(std::string_view name);

// The character that `\N{name}` stands for. Case does not matter.
std::optional<char32_t> CharacterByName(std::string_view name);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_UNICODE_H_
