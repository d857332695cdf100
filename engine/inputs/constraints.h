// Reads the bounds on values, from `Annotated` types and from a request.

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

// The bounds that a request gives, as in tercet.v1.InputBounds. An empty `function` or `parameter`
// matches all.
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

// Merges the bounds that apply to one parameter. A later setting replaces an earlier one.
GivenBounds MergeBounds(std::span<const GivenBounds> all, std::string_view function,
                        std::string_view parameter);

absl::StatusOr<Bounds> ReadBounds(Module& module, const GivenBounds& given);

// Narrows `bounds` by one item of an `Annotated`: a constraint from annotated_types, pydantic or
// msgspec, or a `range`. Returns whether the item is a constraint. One that cannot be met is an
// error.
absl::StatusOr<bool> ApplyMetadata(const Module& module, Expr item, Bounds& bounds);

// Narrows `bounds` by `other`.
void Intersect(const Bounds& other, Bounds& bounds);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_CONSTRAINTS_H_
