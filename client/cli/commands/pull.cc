// tercet pull. tercetd does the work, since the code that loads models is there.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/commands/all.h"
#include "client/cli/server_program.h"

namespace tercet::cli {
namespace {

class PullCommand final : public Command {
 public:
  PullCommand()
      : Command("pull", "Download and check models, for use with no network. Needs no server") {}

  void Declare(Flags& flags) override {
    flags.Add("models", models_, "OWNER/NAME[@REVISION]; by default, the server's default model");
    flags.AddSwitch("--json", json_, "Print one JSON object a line");
  }

  absl::StatusOr<ExitCode> Run() override {
    std::vector<std::string> words = {json_ ? "--pull=json" : "--pull=text"};
    for (const std::string& model : models_) words.push_back("--model=" + model);
    return ExecServer(std::move(words));
  }

 private:
  std::vector<std::string> models_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewPullCommand() { return std::make_unique<PullCommand>(); }

}  // namespace tercet::cli
