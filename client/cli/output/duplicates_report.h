// Prints groups of duplicates, and writes them as SARIF for code-scanning tools.

#ifndef TERCET_CLIENT_CLI_OUTPUT_DUPLICATES_REPORT_H_
#define TERCET_CLIENT_CLI_OUTPUT_DUPLICATES_REPORT_H_

#include <string>
#include <vector>

#include "tercet/v1/collections.pb.h"

namespace tercet::cli {

// `blocks` says whether the members are runs of lines, and not whole items.
using DuplicateGroup = std::vector<const v1::Duplicate*>;
void PrintDuplicateGroup(const DuplicateGroup& group, bool blocks, bool json);
std::string DuplicatesToSarif(const std::vector<DuplicateGroup>& groups, bool blocks);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_DUPLICATES_REPORT_H_
