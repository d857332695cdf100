// Reads [tool.tercet] in pyproject.toml, which holds a project's defaults for verify, record,
// replay and plan.

#ifndef TERCET_CLIENT_LIB_PORT_STORAGE_PROJECT_H_
#define TERCET_CLIENT_LIB_PORT_STORAGE_PROJECT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::port {

// How to verify one reference. Each field stands for the flag of its name, and is empty if the file
// does not set it. Paths and commands have been adjusted to work from the working folder.
struct ProjectModule {
  std::string reference;
  std::string port;  // At most one of this and `port_module` is set.
  std::string port_module;
  std::string python;
  std::string port_python;
  std::string from_tests;
  std::string examples;
  std::string config;
  std::optional<int64_t> cases;
  std::optional<int64_t> seed;
  std::optional<double> seconds;
  std::optional<double> case_timeout;
  std::optional<double> min_coverage;
  std::optional<bool> strict;
  std::optional<bool> compare_errors;
};

// It is empty if there is no [tool.tercet].
struct Project {
  std::string path;    // Of the file, from the working folder.
  std::string folder;  // Of the file. It is "" for the working folder.
  ProjectModule defaults;
  std::vector<ProjectModule> modules;  // One for each reference, with `defaults` filled in.
  std::vector<std::string> sources;    // What plan reads.
  std::string target;
};

// An error names the file, the line and the key.
absl::StatusOr<Project> ReadProject(const std::string& path);

// Reads the nearest pyproject.toml in or above the working folder. The search ends at the top of a
// repository, and at the absolute path `top` unless that is empty.
absl::StatusOr<Project> FindProject(const std::string& top);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_STORAGE_PROJECT_H_
