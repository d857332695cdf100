// Generates the two files of a Rust scaffold that depend on a module's signatures.

#ifndef TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_
#define TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/lib/port/reference/driven_function.h"

namespace tercet::port {

// One Python module's part of a crate. It is the files src/portSUFFIX.rs and src/adapterSUFFIX.rs.
struct CrateModule {
  std::string name;                    // In Python.
  std::string suffix;                  // Empty for the first.
  std::vector<std::string> functions;  // Those that its adapter calls.
  // Those that it defines, as "PYTHON_NAME as RUST_NAME", and their methods, as
  // PYTHON_NAME::METHOD.
  std::vector<std::string> classes;
};

// Reads back what GenerateRustCode wrote.
CrateModule ReadAdapter(const std::string& suffix, const std::string& adapter);

struct RustCode {
  std::string stubs;    // The types, and a function to fill in for each Python function.
  std::string adapter;  // Converts JSON to those types, and calls a stub by its name.
  std::vector<std::string> signatures;  // Of each stub, such as "pub fn f(x: i64) -> bool".
};

// None of the functions may be skipped. A class that one of the `others` defines is shared.
absl::StatusOr<RustCode> GenerateRustCode(const CrateModule& module,
                                          std::span<const DrivenFunction> functions,
                                          std::span<const CrateModule> others);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_
