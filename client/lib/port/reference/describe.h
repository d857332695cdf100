// Decides which functions of the reference are driven, and from which types.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_DESCRIBE_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_DESCRIBE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/reference/driven_function.h"
#include "client/lib/port/reference/python_runner.h"
#include "client/lib/port/reference/reference_options.h"
#include "client/lib/port/storage/config.h"

namespace tercet::port {

// The reference's config file, with --int-bits as its last bound. It is empty if there is none.
absl::StatusOr<Config> ConfigOf(const ReferenceOptions& options);

// The functions of a file, as the server reads them from its source. It runs no Python.
absl::StatusOr<std::vector<DrivenFunction>> DescribeFromSource(const ReferenceOptions& options,
                                                               const Config& config,
                                                               Client& client);

struct Description {
  std::vector<DrivenFunction> functions;
  std::string root;  // The folder of the reference's package, or its file if it is in none.
};

// What the port has, beyond the functions that the source describes.
struct PortContents {
  std::string module;                  // If it is a module, which is asked.
  std::vector<std::string> announced;  // If it is a command that says so.
  bool is_scaffold = false;            // It is still to be written, so it will have everything.
};

// Adds what only the interpreter knows: imported functions, classes, and types that the source does
// not settle. A port that is a command may lack those. So for a file and such a port, they are
// driven only where it announces them, or --function or the config file names them.
absl::StatusOr<Description> Describe(const ReferenceOptions& options, const PortContents& port,
                                     const Config& config, const PythonRunner& runner,
                                     Client& client);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_DESCRIBE_H_
