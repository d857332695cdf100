// Reads NAME.tercet.toml, which gives bounds for a reference's inputs and tolerances for its
// results.

#ifndef TERCET_CLIENT_LIB_PORT_STORAGE_CONFIG_H_
#define TERCET_CLIENT_LIB_PORT_STORAGE_CONFIG_H_

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tercet/v1/inputs.pb.h"
#include "tercet/v1/verify.pb.h"

namespace tercet::port {

struct Config {
  // The file's top-level tolerances, overridden by the function's own, and then by `given`.
  v1::VerifyOptions OptionsFor(const std::string& function, const v1::VerifyOptions& given) const;

  // Those for the whole file come before a function's, and a function's before its parameters'.
  std::vector<v1::InputBounds> bounds;
  std::map<std::string, v1::VerifyOptions> options;  // By function. The key "" is the top level.
  std::set<std::string> skipped;                     // The functions with `skip = true`.
  // Each function and parameter with `default = true`.
  std::set<std::pair<std::string, std::string>> left_out;
  std::map<std::string, std::string> port_names;  // For each function or class that has another.
  // By function, with "" for all. docs/verify.md says what these keys mean.
  std::map<std::string, std::string> normalize;
  std::map<std::string, std::string> known;
};

// An error names the file and the line.
absl::StatusOr<Config> ReadConfig(const std::string& path);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_STORAGE_CONFIG_H_
