// Makes a function's arguments.

#ifndef TERCET_ENGINE_INPUTS_GENERATOR_H_
#define TERCET_ENGINE_INPUTS_GENERATOR_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "engine/inputs/ceilings.h"
#include "engine/inputs/function.h"

namespace tercet::inputs {

// As JSON. It depends on nothing but its arguments. `ceilings` has one for each parameter.
absl::StatusOr<std::string> GenerateCase(const Function& function,
                                         std::span<const Ceiling> ceilings, uint64_t seed,
                                         uint64_t number);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_GENERATOR_H_
