// Makes a function's arguments.

#ifndef TERCET_ENGINE_INPUTS_GENERATOR_H_
#define TERCET_ENGINE_INPUTS_GENERATOR_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "engine/inputs/function.h"
#include "engine/inputs/size_limits.h"

namespace tercet::inputs {

// Returns the arguments of case `number`. The result depends only on this function's
// parameters. `limits` has an entry for each of the Python function's parameters.
absl::StatusOr<Value> GenerateCase(const Function& function, std::span<const SizeLimit> limits,
                                   uint64_t seed, uint64_t number);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_GENERATOR_H_
