// Finds syntax that an older Python does not have.

#ifndef TERCET_ENGINE_PYTHON_PARSE_VERSIONS_H_
#define TERCET_ENGINE_PYTHON_PARSE_VERSIONS_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/python/parse/source.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Versions are the minor numbers of Python 3.
inline constexpr int kOldestVersion = 8;
inline constexpr int kNewestVersion = 15;

// Reads "3.8" to "3.15". An empty text is the newest.
absl::StatusOr<int> ParseVersion(std::string_view text);

// Finds the syntax that Python 3.`version` lacks, in source order.
std::vector<Problem> FindNewerSyntax(const Syntax& syntax, int version);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_VERSIONS_H_
