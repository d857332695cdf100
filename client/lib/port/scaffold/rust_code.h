// Generates the two files of a Rust scaffold that depend on the reference's signatures.

#ifndef TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_
#define TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_

#include <span>
#include <string>
#include <vector>

#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

struct RustCode {
  std::string stubs;    // port.rs: the types, and a function to fill in for each Python function.
  std::string adapter;  // adapter.rs: converts JSON to those types, and calls a stub by its name.
  std::vector<std::string> signatures;  // Of each stub, such as "pub fn f(x: i64) -> bool".
};

// None of the functions may have a skip_reason.
RustCode GenerateRustCode(std::span<const v1::ReferenceFunction> functions);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_CODE_H_
