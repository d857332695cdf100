// Characters that programming languages treat differently, in classes drawn from Unicode's tables.

#ifndef TERCET_ENGINE_INPUTS_SPECIAL_CHARACTERS_H_
#define TERCET_ENGINE_INPUTS_SPECIAL_CHARACTERS_H_

#include "engine/inputs/hints.h"
#include "engine/inputs/random.h"

namespace tercet::inputs {

// Picks a class: spaces, cases, digits, widths, marks, controls, or the ends of encodings' ranges.
// It favours those that the function is sensitive to.
int PickSpecialClass(Random& random, const Hints& hints);
// A random Unicode scalar value of that class.
char32_t SpecialCharacter(Random& random, int character_class);
char32_t SpecialSpace(Random& random);
char32_t SpecialDigit(Random& random);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_SPECIAL_CHARACTERS_H_
