// Compares JSON values, on the host.

#ifndef TERCET_ENGINE_COMPARE_COMPARE_JSON_H_
#define TERCET_ENGINE_COMPARE_COMPARE_JSON_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/compare/comparison.h"

namespace tercet {

// `comparison` must be empty on entry.
absl::Status CompareJson(std::string_view expected, std::string_view actual,
                         const RuleOptions& options, Comparison& comparison);

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_COMPARE_JSON_H_
