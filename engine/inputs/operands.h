// Changes a case so that a test in the code goes the other way.

#ifndef TERCET_ENGINE_INPUTS_OPERANDS_H_
#define TERCET_ENGINE_INPUTS_OPERANDS_H_

#include "engine/inputs/hints.h"
#include "engine/inputs/random.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {

// A test often compares a part of the input with something else. So this looks for one of the
// test's `operands` in the arguments, and puts another in its place. Returns false if it could
// change nothing.
bool SwapOperands(const Hints& operands, Random& random, Value& arguments);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_OPERANDS_H_
