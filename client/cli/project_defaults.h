// Fills in what the command line leaves out, from [tool.tercet] in pyproject.toml.

#ifndef TERCET_CLIENT_CLI_PROJECT_DEFAULTS_H_
#define TERCET_CLIENT_CLI_PROJECT_DEFAULTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/flags.h"
#include "client/lib/port/storage/project.h"
#include "client/lib/port/verify.h"

namespace tercet::cli {

// The verifying of one reference. record and replay each use a part of it.
struct VerifyJob {
  port::VerifyOptions options;
  bool strict = false;
  // The flags that would ask for it. They always name its reference.
  std::vector<GivenFlag> given;
};

// Gives one job if `asked` names a reference, and otherwise one for each of the project's.
absl::StatusOr<std::vector<VerifyJob>> VerifyJobs(const port::Project& project,
                                                  const VerifyJob& asked);

// For a recording of the module of this name, which may be empty.
VerifyJob ReplayJob(const port::Project& project, const VerifyJob& asked,
                    const std::string& module);

// What plan reads if it is given no path: `sources`, or else the packages of the references.
absl::StatusOr<std::vector<std::string>> PlanSources(const port::Project& project);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_PROJECT_DEFAULTS_H_
