// What a function's source gives away: its constants, and the operations that ports get wrong.

#ifndef TERCET_ENGINE_INPUTS_HINTS_H_
#define TERCET_ENGINE_INPUTS_HINTS_H_

#include <gmpxx.h>

#include <set>
#include <string>
#include <vector>

#include "engine/inputs/module.h"

namespace tercet::inputs {

struct Hints {
  std::vector<mpz_class> ints;
  std::vector<double> floats;
  std::vector<std::u32string> texts;     // Bytes too.
  std::vector<std::u32string> patterns;  // Regular expressions.
  std::set<std::string> mutated;         // The names whose values its own body seems to change.
  std::set<std::string> uses;            // See tercet.v1.ReferenceFunction.
  // What it does with text.
  bool reads_numbers = false;
  bool heeds_case = false;
  bool heeds_spaces = false;
};

// Also follows the names that it uses, to the module's other definitions.
Hints FindHints(const Module& module, Expr function);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_HINTS_H_
