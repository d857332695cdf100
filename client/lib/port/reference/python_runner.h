// Starts the Python package in client/lib/port/python, which describes a module or serves its
// functions. Its sources are compiled into this library, so the user's interpreter needs nothing
// installed.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/process/process_pool.h"
#include "client/lib/port/reference/driven_function.h"
#include "client/lib/port/reference/reference_options.h"
#include "client/lib/port/storage/config.h"

namespace tercet::port {

// It owns the folder in which guarded code may write, so it must outlive its pools.
class PythonRunner {
 public:
  enum Side : uint8_t { kReference, kPort };

  static absl::StatusOr<std::unique_ptr<PythonRunner>> Create(const ReferenceOptions& reference,
                                                              const PortOptions& port,
                                                              const Config& config,
                                                              const RunLimits& limits);
  PythonRunner(const PythonRunner&) = delete;
  PythonRunner& operator=(const PythonRunner&) = delete;
  ~PythonRunner();

  // Asks one side's interpreter a question of tercet_runner/describing.py. Both `args` and the
  // answer are JSON.
  absl::StatusOr<std::string> Ask(Side side, std::string_view question,
                                  std::string_view args) const;

  // Processes that serve those of `functions` that are not skipped.
  absl::StatusOr<std::unique_ptr<ProcessPool>> Serve(
      Side side, std::span<const DrivenFunction> functions) const;

 private:
  PythonRunner() = default;

  // Where guarded code may write.
  std::string scratch() const { return folder_ + "/scratch"; }

  // Fails if the module cannot be imported.
  absl::StatusOr<std::unique_ptr<ProcessPool>> Start(
      Side side, std::string_view role, std::span<const DrivenFunction> functions) const;

  ReferenceOptions reference_;
  PortOptions port_;
  Config config_;
  RunLimits limits_;
  std::string folder_;  // Temporary. It holds the compiled package, and the scratch folder.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_
