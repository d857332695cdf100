// Numbers to and from text, as Python spells them.

#ifndef TERCET_BASE_NUMBER_TEXT_H_
#define TERCET_BASE_NUMBER_TEXT_H_

#include <string>
#include <string_view>

namespace tercet {

// Python's `repr` of a float: the shortest digits that read back the same.
std::string FloatRepr(double value);

// Python's `float` of a well-formed decimal. Overflow gives infinity, and underflow zero.
double ParseDouble(std::string_view text);

}  // namespace tercet

#endif  // TERCET_BASE_NUMBER_TEXT_H_
