// The Rust that depends on a module's signatures.

#ifndef TERCET_CLIENT_CLI_VERIFY_RUST_CODE_H_
#define TERCET_CLIENT_CLI_VERIFY_RUST_CODE_H_

#include <span>
#include <string>
#include <vector>

#include "tercet/v1/inputs.pb.h"

namespace tercet::cli {

struct RustCode {
  std::string stubs;    // The types, and a function to fill in for each of Python's.
  std::string adapter;  // Converts their values, and calls them by name.
  std::vector<std::string> signatures;  // Of the stubs.
};

RustCode WriteRustCode(std::span<const v1::ReferenceFunction* const> functions);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_RUST_CODE_H_
