// Writes a Rust crate that speaks the port's protocol, with a stub for each Python function.

#ifndef TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_SCAFFOLD_H_
#define TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_SCAFFOLD_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/process/run_limits.h"
#include "client/lib/port/reference/reference_options.h"

namespace tercet::port {

struct RustScaffold {
  struct File {
    std::string path;
    bool written;  // False if the user's own version was kept.
  };

  std::vector<File> files;
  std::string stubs;  // The module's file of stubs, from the crate's folder.
  // The signatures of the functions that the user's own version of it lacks.
  std::vector<std::string> missing_stubs;
};

// Cargo.toml and the stubs are the user's to edit, and are kept if they exist. The other files
// are rewritten. If one of those exists and is not from a scaffold, it fails and writes nothing.
// The first module's stubs are src/port.rs, and a later one's src/port_MODULE.rs.
absl::StatusOr<RustScaffold> WriteRustScaffold(const ReferenceOptions& options,
                                               const std::string& folder, const RunLimits& limits,
                                               Client& client, const Warn& warn);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_SCAFFOLD_H_
