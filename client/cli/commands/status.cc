// tercet status

#include "base/status.h"

#include <map>
#include <memory>

#include "absl/strings/str_join.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/output/print.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

std::string DeviceText(const v1::Device& device) {
  if (!device.error().empty()) return "not usable: " + device.error();
  const std::string memory =
      Cat(", ", device.allocated_bytes() >> 20, " of ", device.total_bytes() >> 20, " MiB");
  return Cat(Count(device.worker_count(), "worker"), device.has_total_bytes() ? memory : "",
             device.tensor_core_fallback() ? ", without tensor cores" : "");
}

std::string ModelText(const v1::Model& model) {
  if (!model.loaded()) return model.error().empty() ? "loads on first use" : model.error();
  return Cat(
      model.architecture(), ", ", model.dimensions(), " dimensions, up to ", model.max_tokens(),
      " tokens, ", model.pooling(), " pooling",
      model.prompt_names().empty() ? "" : "; prompts: ", absl::StrJoin(model.prompt_names(), ", "));
}

class StatusCommand final : public ClientCommand {
 public:
  StatusCommand() : ClientCommand("status", "Show the server's devices and models") {}

 private:
  void AddFlags(Flags& /*flags*/) override {}

  bool NeedsRunningServer() const override { return true; }
  absl::StatusOr<ExitCode> Call(Client& client) override;
};

absl::StatusOr<ExitCode> StatusCommand::Call(Client& client) {
  ASSIGN_OR_RETURN(const v1::GetStatusResponse status, client.GetStatus());
  if (json()) {
    PrintRaw(ToJson(status));
    return kAllWell;
  }
  Print(Cat("Tercet ", status.version(), ", built ",
            status.cuda_architectures().empty() ? "without CUDA" : "with CUDA for ",
            status.cuda_architectures()));
  if (!status.cuda_driver_version().empty())
    Print(Cat("Driver: for CUDA up to ", status.cuda_driver_version()));
  if (!status.cuda_runtime_version().empty())
    Print(Cat("Runtime: CUDA ", status.cuda_runtime_version()));
  for (const v1::Device& device : status.devices())
    Print(Cat("Device ", device.id(), ": ", device.name(), ", ", DeviceText(device)));
  if (!status.fallback_reason().empty()) Print(Cat("No GPU: ", status.fallback_reason()));
  if (status.has_parse_crossover_bytes())
    Print(Cat("Parse goes to a GPU when ", status.parse_crossover_bytes(), " bytes are waiting"));
  for (const v1::Model& model : status.models())
    Print(Cat("Model ", model.name(), ": ", ModelText(model)));
  std::map<std::string, Places> by_job;
  for (const v1::Placement& at : status.placements()) {
    by_job[Cat(at.operation(), at.model().empty() ? "" : " with ", at.model())].Add(
        at.device(), at.implementation());
  }
  for (const auto& [job, places] : by_job) Print(Cat("  ", job, " runs", places.Text()));
  return kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewStatusCommand() { return std::make_unique<StatusCommand>(); }

}  // namespace tercet::cli
