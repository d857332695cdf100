// Finds the Rust items that a package's definitions have been ported to.

#ifndef TERCET_CLIENT_LIB_SOURCES_COUNTERPARTS_H_
#define TERCET_CLIENT_LIB_SOURCES_COUNTERPARTS_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::sources {

// By index in the plan's definitions. A definition with no likely counterpart is left out.
using Counterparts = std::map<int, v1::Hit>;

// It reads the package's files again, and searches the Rust of `collection`.
absl::StatusOr<Counterparts> FindCounterparts(Client& client,
                                              const v1::AnalyzePackageResponse& package,
                                              const std::string& collection);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_COUNTERPARTS_H_
