// What a function's source reveals: its constants, and the operations that ports often get wrong.

#ifndef TERCET_ENGINE_INPUTS_HINTS_H_
#define TERCET_ENGINE_INPUTS_HINTS_H_

#include <gmpxx.h>

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/inputs/module.h"

namespace tercet::inputs {

struct Hints {
  std::vector<mpz_class> ints;
  std::vector<double> floats;
  std::vector<std::u32string> texts;     // Strings and bytes.
  std::vector<std::u32string> patterns;  // Regular expressions.
  std::set<std::string> mutated;         // The names whose values its own body seems to change.
  std::set<std::string> uses;            // Operators and library calls, such as "//" and "round".
  // What the function does with text.
  bool reads_numbers = false;
  bool uses_case = false;
  bool uses_whitespace = false;
};

// As in tercet.v1.Constants.
struct GivenConstants {
  std::vector<std::string> texts;
  std::vector<std::string> ints;
  std::vector<std::string> patterns;
};

absl::Status AddConstants(const GivenConstants& given, Hints& hints);

// Also searches the module's other definitions that the function refers to.
Hints FindHints(const Module& module, Expr function);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_HINTS_H_
