#include "client/cli/completion.h"

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/cli/output.h"

namespace tercet::cli {
namespace {

// CLI11 keeps an option's choices only in its description, as TEXT:{a,b}.
std::vector<std::string> ChoicesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return {};
  return absl::StrSplit(type.substr(open + 1, type.rfind('}') - open - 1), ',', absl::SkipEmpty());
}

std::vector<std::string> Candidates(const CLI::App& app, std::span<char* const> words) {
  std::vector<std::string> found;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (words.size() == 1) found.push_back(command->get_name());
    if (words.size() == 1 || command->get_name() != words[0]) continue;
    const CLI::Option* before = command->get_option_no_throw(words[words.size() - 2]);
    if (before != nullptr && before->nonpositional() && before->get_expected_max() > 0)
      return ChoicesOf(*before);
    for (const CLI::Option* option : command->get_options()) {
      if (words.size() == 2 && option->get_positional() && found.empty() && words[1][0] != '-')
        return ChoicesOf(*option);
      for (const std::string& name : option->get_lnames()) {
        if (words.back()[0] == '-') found.push_back(std::string("--").append(name));
      }
    }
  }
  return found;
}

}  // namespace

void PrintCompletions(const CLI::App& app, std::span<char* const> words) {
  for (const std::string& candidate : Candidates(app, words)) {
    if (candidate.starts_with(words.back())) PrintRaw(candidate);
  }
}

}  // namespace tercet::cli
