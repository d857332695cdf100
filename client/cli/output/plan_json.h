// The lines of `tercet plan --json`.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PLAN_JSON_H_
#define TERCET_CLIENT_CLI_OUTPUT_PLAN_JSON_H_

#include <string>

#include "client/lib/sources/counterparts.h"
#include "tercet/v1/packages.pb.h"

namespace tercet::cli {

// Its source's, or else its stub's.
std::string PathOf(const v1::LinkedModule& module);

std::string PlannedToJson(const v1::AnalyzePackageResponse& package, int index,
                          const sources::Counterparts& counterparts = {});

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PLAN_JSON_H_
