// Limits on one call about vectors, collections or inputs.

#ifndef TERCET_ENGINE_COLLECTIONS_LIMITS_H_
#define TERCET_ENGINE_COLLECTIONS_LIMITS_H_

#include <cstddef>
#include <string_view>

#include "base/status.h"

namespace tercet {

// The most queries, or texts to embed. Each takes kilobytes of memory, however short it is.
inline constexpr size_t kMaxCallInputs = 1'000'000;

// `unit` is a plural, such as "bytes".
inline absl::Status CheckLimit(std::string_view field, size_t count, std::string_view unit,
                               size_t most) {
  if (count <= most) return absl::OkStatus();
  return Invalid(field, " has ", count, " ", unit, ", over the limit of ", most);
}

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_LIMITS_H_
