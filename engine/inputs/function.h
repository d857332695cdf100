// What a function's signature and body say about its inputs.

#ifndef TERCET_ENGINE_INPUTS_FUNCTION_H_
#define TERCET_ENGINE_INPUTS_FUNCTION_H_

#include <gmpxx.h>

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/inputs/constraints.h"
#include "engine/inputs/hints.h"
#include "engine/inputs/type_reader.h"

namespace tercet::inputs {

struct Function {
  std::string name;
  TypeTable types;
  const Type* arguments = nullptr;  // A tuple, whose keys are the parameters' names.
  const Type* returns = nullptr;    // Null if it is not known.
  Hints hints;
};

// An error says why inputs cannot be generated for the function.
absl::StatusOr<std::unique_ptr<Function>> ReadFunction(Module& module, Expr definition,
                                                       std::span<const GivenBounds> given);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_FUNCTION_H_
