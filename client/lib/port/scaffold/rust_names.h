// Spells Python's names so that Rust accepts them.

#ifndef TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_NAMES_H_
#define TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

namespace tercet::port {

bool IsIdentifier(std::string_view name);

// Adds underscores to a keyword of Rust, until it is none of the names beside it.
std::string Identifier(std::string name, const std::vector<std::string>& beside = {});

// The same, and "new" and "observe" are taken too. The setter "size=" is "set_size__".
std::string MethodName(const std::string& name);

// Adds "Py" to a name that the scaffold already uses for a type.
std::string ClassName(const std::string& name);

std::string RustString(std::string_view text);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_NAMES_H_
