// A plan, for people.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PLAN_TEXT_H_
#define TERCET_CLIENT_CLI_OUTPUT_PLAN_TEXT_H_

#include <string>

#include "client/lib/sources/counterparts.h"
#include "tercet/v1/packages.pb.h"

namespace tercet::cli {

// Unless `all`, it cuts each list short. `places` says where the work ran.
void PrintPlan(const v1::AnalyzePackageResponse& package, const sources::Counterparts& counterparts,
               bool all, const std::string& places);

// The callers of the plan's focus, or else its callees.
void PrintNeighbours(const v1::AnalyzePackageResponse& package, bool callers);

// Whether it is worth showing: a function, or a module's or class's body that calls something.
bool HasWork(const v1::PlannedDefinition& one);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PLAN_TEXT_H_
