// The TOML file of a reference's bounds and tolerances.

#ifndef TERCET_CLIENT_CLI_VERIFY_CONFIG_H_
#define TERCET_CLIENT_CLI_VERIFY_CONFIG_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tercet/v1/inputs.pb.h"
#include "tercet/v1/verify.pb.h"

namespace tercet::cli {

struct Config {
  // The file's, and then `given` over them.
  v1::VerifyOptions OptionsFor(const std::string& function, const v1::VerifyOptions& given) const;

  std::vector<v1::InputBounds> bounds;               // The more specific come later.
  std::map<std::string, v1::VerifyOptions> options;  // By function; "" is for all.
  std::set<std::string> skipped;
};

absl::StatusOr<Config> ReadConfig(const std::string& path);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_CONFIG_H_
