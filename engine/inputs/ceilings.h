// Learns how large a function's arguments may be, from those on which it took too long.

#ifndef TERCET_ENGINE_INPUTS_CEILINGS_H_
#define TERCET_ENGINE_INPUTS_CEILINGS_H_

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "engine/inputs/function.h"

namespace tercet::inputs {

// For everything in one argument. A type's own bounds outrank it.
struct Ceiling {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double length = HUGE_VAL;
};

// One for each parameter. Each pair of `too_costly` lowers those that both press against.
std::vector<Ceiling> LearnCeilings(const Function& function,
                                   std::span<const std::string> too_costly);

// Such as "n <= 1000".
std::vector<std::string> Describe(const Function& function, std::span<const Ceiling> ceilings);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_CEILINGS_H_
