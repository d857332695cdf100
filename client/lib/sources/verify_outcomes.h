// Reads what `tercet verify --json` printed, for a plan.

#ifndef TERCET_CLIENT_LIB_SOURCES_VERIFY_OUTCOMES_H_
#define TERCET_CLIENT_LIB_SOURCES_VERIFY_OUTCOMES_H_

#include <string>

#include "absl/status/status.h"
#include "tercet/v1/plan.pb.h"

namespace tercet::sources {

absl::Status ReadVerifyOutcomes(const std::string& path, v1::PlanOptions& options);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_VERIFY_OUTCOMES_H_
