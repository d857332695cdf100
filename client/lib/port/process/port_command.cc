#include "client/lib/port/process/port_command.h"

#include "base/json.h"
#include "base/status.h"

namespace tercet::port {

std::unique_ptr<ProcessPool> StartCommand(const PortOptions& port, const RunLimits& limits) {
  return std::make_unique<ProcessPool>(
      std::vector<std::string>{"env", "TERCET_REFERENCE=" + port.reference, "/bin/sh", "-c",
                               port.command},
      /*preamble=*/"", /*is_reference=*/false, limits);
}

std::vector<std::string> AnnouncedFunctions(PortOptions port, const RunLimits& limits) {
  std::vector<std::string> names;
  if (port.command.empty()) return names;
  // Its input ends after the one request, so a port that ignores that does not keep us waiting.
  port.command = Cat("head -n 1 | {\n", port.command, "\n}");
  // Whatever goes wrong here is met again, and reported, when the cases run.
  const Outcome reply = StartCommand(port, limits)->Probe().value_or(Outcome{Outcome::kHang});
  const absl::StatusOr<JsonDocument> result = JsonDocument::Parse(reply.text);
  if (reply.kind != Outcome::kReturned || !result.ok()) return names;
  for (const Json* name : result->root()["functions"].Elements()) names.push_back(name->String());
  return names;
}

}  // namespace tercet::port
