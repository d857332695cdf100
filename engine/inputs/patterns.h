// Text that a regular expression of the source is likely to match.

#ifndef TERCET_ENGINE_INPUTS_PATTERNS_H_
#define TERCET_ENGINE_INPUTS_PATTERNS_H_

#include <string>
#include <string_view>

#include "engine/inputs/dice.h"

namespace tercet::inputs {

// It takes any text as a pattern of Python's `re`. Anchors, lookarounds and references are passed
// over, so a match is not certain.
std::u32string SampleOfPattern(std::u32string_view pattern, Dice& dice);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_PATTERNS_H_
