// Generates text that is likely to match a regular expression in the source.

#ifndef TERCET_ENGINE_INPUTS_PATTERNS_H_
#define TERCET_ENGINE_INPUTS_PATTERNS_H_

#include <string>
#include <string_view>

#include "engine/inputs/random.h"

namespace tercet::inputs {

// Accepts any text as a pattern of Python's `re`. Anchors, lookarounds and backreferences are
// ignored, so a match is not certain.
std::u32string SampleOfPattern(std::u32string_view pattern, Random& random);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_PATTERNS_H_
