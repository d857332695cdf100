// Learns how large a function's arguments may be, from those on which it took too long.

#ifndef TERCET_ENGINE_INPUTS_SIZE_LIMITS_H_
#define TERCET_ENGINE_INPUTS_SIZE_LIMITS_H_

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "engine/inputs/function.h"

namespace tercet::inputs {

// Limits on every number and length within one argument. A type's own bounds take precedence.
struct SizeLimit {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double length = HUGE_VAL;
};

// Returns a limit for each parameter. `too_costly` holds arguments on which the function took too
// long, and is read in pairs. A limit is lowered where both cases of a pair are large.
std::vector<SizeLimit> LearnSizeLimits(const Function& function,
                                       std::span<const std::string> too_costly);

// Such as "n <= 1000".
std::vector<std::string> Describe(const Function& function, std::span<const SizeLimit> limits);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_SIZE_LIMITS_H_
