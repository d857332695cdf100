// A plan as one offline page, with the source.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PLAN_PAGE_H_
#define TERCET_CLIENT_CLI_OUTPUT_PLAN_PAGE_H_

#include <string>

#include "tercet/v1/packages.pb.h"

namespace tercet::cli {

// It reads each module's file again. One that is gone has no source on the page.
std::string PlanPage(const v1::AnalyzePackageResponse& package);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PLAN_PAGE_H_
