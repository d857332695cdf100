// A plan's call graph, in the languages of Graphviz and Mermaid. Each module is a box.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PLAN_DIAGRAMS_H_
#define TERCET_CLIENT_CLI_OUTPUT_PLAN_DIAGRAMS_H_

#include <string>

#include "tercet/v1/packages.pb.h"

namespace tercet::cli {

std::string PlanToDot(const v1::AnalyzePackageResponse& package);
std::string PlanToMermaid(const v1::AnalyzePackageResponse& package);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PLAN_DIAGRAMS_H_
