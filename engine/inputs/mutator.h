// Makes cases by changing those that have proved useful.

#ifndef TERCET_ENGINE_INPUTS_MUTATOR_H_
#define TERCET_ENGINE_INPUTS_MUTATOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/inputs/function.h"

namespace tercet::inputs {

// For each of the function's first parameters, those of `values`, which are JSON, that fit it.
std::vector<std::vector<Value>> ValuesByParameter(const Function& function,
                                                  std::span<const std::string> values);

// Replaces some of a generated case's arguments with those values.
void Substitute(std::span<const std::vector<Value>> values, uint64_t seed, uint64_t number,
                Value& arguments);

struct OpenBranch {
  Value arguments;
  Hints operands;
};

// As in tercet.v1.GenerateInputsRequest.
struct Guidance {
  std::vector<Value> corpus;
  std::vector<OpenBranch> open_branches;
};

// Returns a mutation of one of those cases, as JSON, which fits the function's types and bounds.
// New parts come from `fresh`, a generated case, and from the rest of the corpus. Returns nullopt
// for the share of cases that should stay `fresh`.
std::optional<std::string> MutateCase(const Function& function, const Guidance& guidance,
                                      const Value& fresh, uint64_t seed, uint64_t number);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_MUTATOR_H_
