// The characters that languages treat differently, by kind, from Unicode's own tables.

#ifndef TERCET_ENGINE_INPUTS_ODD_CHARACTERS_H_
#define TERCET_ENGINE_INPUTS_ODD_CHARACTERS_H_

#include "engine/inputs/dice.h"
#include "engine/inputs/hints.h"

namespace tercet::inputs {

// The kinds are spaces, cases, digits, widths, marks, controls, and the ends of encodings' ranges.
// It leans to those that the function is sensitive to.
int PickOddity(Dice& dice, const Hints& hints);
// A Unicode scalar value.
char32_t OddCharacter(Dice& dice, int oddity);
char32_t OddSpace(Dice& dice);
char32_t OddDigit(Dice& dice);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_ODD_CHARACTERS_H_
