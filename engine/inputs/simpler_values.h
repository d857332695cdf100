// The order of values from simple to complex, and the simpler values that are near one.

#ifndef TERCET_ENGINE_INPUTS_SIMPLER_VALUES_H_
#define TERCET_ENGINE_INPUTS_SIMPLER_VALUES_H_

#include <gmpxx.h>

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {

// Orders values from simple to complex. There is no infinite descending chain, so shrinking ends.
struct Complexity {
  explicit Complexity(const Value& value);
  bool operator<(const Complexity& other) const {
    return size != other.size ? size < other.size : scalars < other.scalars;
  }

  size_t size = 0;
  std::vector<mpz_class> scalars;
};

// Candidates to replace a value, the biggest changes first. Not all are simpler, or within bounds.
std::vector<mpz_class> SimplerInts(const mpz_class& value, const Bounds& bounds);
std::vector<double> SimplerFloats(double value);
std::u32string SimplerCharacters(char32_t value, const Type& type);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_SIMPLER_VALUES_H_
