// Shows a value of the protocol as people who read Python expect it.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_PYTHON_LITERAL_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_PYTHON_LITERAL_H_

#include <string>
#include <string_view>

namespace tercet::port {

// Such as `[b" ", None]` for `[{"$bytes":"IA=="},null]`. Text that is not JSON stays as it is.
// Strings stand in `quote`.
std::string PythonLiteral(std::string_view json, char quote = '"');

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_PYTHON_LITERAL_H_
