// One self-contained page with a map of the code, and its duplicates.

#ifndef TERCET_CLIENT_CLI_OUTPUT_MAP_PAGE_H_
#define TERCET_CLIENT_CLI_OUTPUT_MAP_PAGE_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "client/lib/collections/item_groups.h"

namespace tercet::cli {

absl::Status WriteMapPage(const std::string& path, const std::string& collection,
                          const std::string& summary,
                          std::span<const collections::ItemCluster> clusters,
                          const v1::FindDuplicatesResponse& duplicates);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_MAP_PAGE_H_
