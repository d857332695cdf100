// tercet: the command line.

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error_reason.h"
#include "base/process_tuning.h"
#include "base/status.h"
#include "client/cli/commands/all.h"
#include "client/cli/flags.h"
#include "client/cli/output/print.h"

namespace tercet::cli {
namespace {

// The server names a request's field, where the user knows only the flag that set it.
std::string WithFlagNames(std::string message, const std::vector<GivenFlag>& given) {
  constexpr std::pair<std::string_view, const char*> kFields[] = {
      {"options.require_real_gpu", "require-gpu"},
      {"require_real_gpu", "require-gpu"},
      {"options.tolerances", "tolerance"},
      {"max_ulps", "ulp"},
      {"prompt_name", "prompt-name"},
      {"min_score", "min-score"},
      {"min_tokens", "min-tokens"},
      {"expires_in_seconds", "expires-in"}};
  for (const auto& [field, flag] : kFields) {
    // A field starts the message, or follows a prefix such as "PATH: ".
    const size_t at = (": " + message).find(Cat(": ", field));
    if (at != std::string::npos && message.find_first_of(": ", at) == at + field.size() &&
        std::ranges::count(given, flag, &GivenFlag::name) > 0)
      return message.replace(at, field.size(), Cat("--", flag));
  }
  return message;
}

ExitCode RunCommand(Command& command, const Flags& flags) {
  const absl::StatusOr<ExitCode> code = command.Run();
  if (code.ok()) return *code;
  PrintError(WithFlagNames(std::string(code.status().message()), flags.Given()));
  if (HasReason(code.status(), ErrorReason::kNoServer))
    PrintError("start one with tercetd, or add --local");
  if (absl::IsUnauthenticated(code.status()))
    PrintError("give one of the server's keys in TERCET_API_KEY, or with --api-key-file");
  return kFailed;
}

ExitCode Main(int argc, char** argv) {
  CommandLine command_line(
      "Parses Python, embeds and searches code, and verifies ports, through a Tercet server.",
      "Exits with 0 when all is well, 1 on findings, and 2 when it could not do the job.");
  std::vector<std::pair<std::unique_ptr<Command>, Flags>> commands;
  for (const auto factory : kCommandFactories) {
    std::unique_ptr<Command> command = factory();
    Flags flags = command_line.AddCommand(command->name(), command->help());
    command->Declare(flags);
    commands.emplace_back(std::move(command), flags);
  }
  // The scripts in client/completions/ call this.
  if (argc > 2 && std::string_view(argv[1]) == "--complete") {
    for (const std::string& word : command_line.Completions(std::span(argv + 2, argv + argc)))
      PrintRaw(word);
    return kAllWell;
  }
  if (const std::optional<ExitCode> code = command_line.Parse(argc, argv)) return *code;
  const auto chosen =
      std::ranges::find_if(commands, [](const auto& one) { return one.second.chosen(); });
  return RunCommand(*chosen->first, chosen->second);
}

}  // namespace
}  // namespace tercet::cli

int main(int argc, char** argv) {
  tercet::TuneProcess();
  return tercet::cli::Main(argc, argv);
}
