// Bounds, from `Annotated` and from a caller.

#ifndef TERCET_ENGINE_INPUTS_CONSTRAINTS_H_
#define TERCET_ENGINE_INPUTS_CONSTRAINTS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/inputs/module.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {

// See tercet.v1.InputBounds.
struct GivenBounds {
  std::string function;
  std::string parameter;
  std::optional<std::string> annotation;
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::optional<int> int_bits;
  std::optional<bool> finite;
  std::optional<std::string> alphabet;
  std::optional<int> min_length;
  std::optional<int> max_length;
};

// Those that apply to one parameter, as one.
GivenBounds MergeBounds(std::span<const GivenBounds> all, std::string_view function,
                        std::string_view parameter);

absl::StatusOr<Bounds> ReadBounds(Module& module, const GivenBounds& given);

// Narrows `bounds` by one item of an `Annotated`: those of annotated_types, pydantic and msgspec,
// or a `range`. Returns whether it is one. A constraint that cannot be kept is an error.
absl::StatusOr<bool> ApplyMetadata(const Module& module, Expr item, Bounds& bounds);

// Narrows `bounds` by `other`.
void Intersect(const Bounds& other, Bounds& bounds);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_CONSTRAINTS_H_
