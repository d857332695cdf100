// tercet doctor. tercetd does the work, since only its own start-up shows what it can use.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/commands/all.h"
#include "client/cli/server_program.h"

namespace tercet::cli {
namespace {

class DoctorCommand final : public Command {
 public:
  DoctorCommand()
      : Command("doctor",
                "Say whether Tercet can use a GPU here, and if not, the fix. Needs no server") {}

  void Declare(Flags& flags) override {
    flags.AddSwitch("--require-gpu", require_gpu_,
                    "Exit with 1 unless there is a real GPU, and every GPU is usable");
    flags.Add("--model", settings_.model,
              "The model that must fit; by default, one of MiniLM's size");
    flags.Add("--precision", settings_.precision, "As for tercetd");
    flags.AddSwitch("--json", json_, "Print one JSON object");
  }

  absl::StatusOr<ExitCode> Run() override {
    std::vector<std::string> words = settings_.ToFlags();
    words.emplace_back(json_ ? "--doctor=json" : "--doctor=text");
    if (require_gpu_) words.emplace_back("--doctor-requires-gpu");
    return ExecServer(std::move(words));
  }

 private:
  ServerSettings settings_;
  bool require_gpu_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewDoctorCommand() { return std::make_unique<DoctorCommand>(); }

}  // namespace tercet::cli
