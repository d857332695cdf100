// Python's operators on literals, at a bounded cost.

#ifndef TERCET_ENGINE_PYTHON_PARSE_ARITHMETIC_H_
#define TERCET_ENGINE_PYTHON_PARSE_ARITHMETIC_H_

#include <cstddef>
#include <optional>
#include <string>

#include "kernels/python/node.h"

namespace tercet::python {

// No operand or result is larger: in bits for an integer, and in bytes for a string.
inline constexpr size_t kMaxFoldedSize = 4096;

// An int, a float, a str or bytes. A number's `value` is its decimal text.
struct Literal {
  Tag type;
  std::string value;
};

// Each returns nullopt where Python would raise, or would give another type or too large a value.
std::optional<Literal> ApplyUnary(Tag op, const Literal& operand);
std::optional<Literal> ApplyBinary(Tag op, const Literal& left, const Literal& right);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_ARITHMETIC_H_
