// The groups of near-copies in a response.

#ifndef TERCET_CLIENT_CLI_DUPLICATES_H_
#define TERCET_CLIENT_CLI_DUPLICATES_H_

#include <span>
#include <vector>

#include "client/cpp/client.h"

namespace tercet::cli {

inline std::vector<std::vector<const v1::Duplicate*>> GroupsOf(
    const v1::FindDuplicatesResponse& response) {
  std::vector<std::vector<const v1::Duplicate*>> groups;
  for (const v1::Duplicate& member : response.duplicates()) {
    if (groups.empty() || groups.back()[0]->group() != member.group()) groups.emplace_back();
    groups.back().push_back(&member);
  }
  return groups;
}

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_DUPLICATES_H_
