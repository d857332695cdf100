#include "client/cli/flags.h"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "absl/strings/str_split.h"
#include "base/message_text.h"
#include "base/option_checks.h"
#include "base/status.h"
#include "base/utf8.h"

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

Flag& Flag::Required() {
  option_->required();
  return *this;
}

Flag& Flag::Needs(const char* name) {
  option_->needs(name);
  return *this;
}

Flag& Flag::Excludes(const char* name) {
  option_->excludes(name);
  return *this;
}

Flag& Flag::OneOf(std::vector<std::string> choices) {
  option_->check(CLI::IsMember(std::move(choices)));
  return *this;
}

Flag& Flag::InRange(int64_t least, int64_t most) {
  option_->check(CLI::Range(least, most).description(""));
  return *this;
}

Flag& Flag::InShownRange(int64_t least, int64_t most) {
  option_->check(CLI::Range(least, most));
  return *this;
}

Flag& Flag::Between(double least, double most) { return Check(tercet::Between(least, most)); }

Flag& Flag::Utf8() {
  return Check([](const std::string& text) {
    return FindInvalidUtf8(text) == std::string::npos ? "" : "it must be UTF-8";
  });
}

Flag& Flag::OutputFile() {
  option_->type_name("FILE");
  return Check([](const std::string& path) {
    return path == "-" ? "it must name a file, since the report goes to standard output" : "";
  });
}

Flag& Flag::Check(std::function<std::string(const std::string&)> check) {
  option_->check(std::move(check));
  return *this;
}

Flag& Flag::Repeatable() {
  option_->allow_extra_args(false);
  return *this;
}

Flag& Flag::CommaSeparated() {
  option_->delimiter(',');
  return Repeatable();
}

Flag& Flag::ShowDefault() {
  option_->capture_default_str();
  return *this;
}

Flag& Flag::ShowDefault(const char* text) {
  option_->default_str(text);
  return *this;
}

Flag& Flag::InGroup(const char* heading) {
  option_->group(heading);
  return *this;
}

template <typename T>
Flag Flags::Add(const char* name, T& variable, const char* help) {
  return Flag(command_->add_option(name, variable, help));
}

template <typename T>
Flag Flags::AddCheckedSetter(const char* name, std::function<absl::Status(const T&)> set,
                             const char* help) {
  const auto set_or_throw = [name, set = std::move(set)](const T& value) {
    if (const absl::Status status = set(value); !status.ok())
      throw CLI::ValidationError(name, std::string(status.message()));
  };
  return Flag(command_->add_option_function<T>(name, set_or_throw, help));
}

Flag Flags::AddSwitch(const char* name, bool& variable, const char* help) {
  return Flag(command_->add_flag(name, variable, help));
}

Flag Flags::AddSwitch(const char* name, std::function<void()> set, const char* help) {
  return Flag(command_->add_flag_callback(name, std::move(set), help));
}

bool Flags::chosen() const { return command_->parsed(); }

std::vector<GivenFlag> Flags::Given() const {
  std::vector<GivenFlag> given;
  for (const CLI::Option* option : command_->get_options()) {
    for (const std::string& value : option->results()) {
      given.push_back({option->get_single_name(), option->get_positional(), std::nullopt});
      if (option->get_expected_max() > 0) given.back().value = value;
    }
  }
  return given;
}

CommandLine::CommandLine(const char* description, const char* footer)
    : app_(std::make_unique<CLI::App>(description, "tercet")) {
  app_->footer(footer);
  app_->set_version_flag("--version", "tercet " TERCET_VERSION);
  app_->require_subcommand(1);
  app_->failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return Cat("tercet: ", error.what(), "\ntercet: add --help to see the options\n");
  });
}

CommandLine::~CommandLine() = default;

Flags CommandLine::AddCommand(const char* name, const char* help) {
  return Flags(app_->add_subcommand(name, help));
}

std::optional<ExitCode> CommandLine::Parse(int argc, char** argv) {
  const std::string word = argc > 1 ? argv[1] : "-";
  const auto is_named = [&](const CLI::App* command) { return command->get_name() == word; };
  if (!word.starts_with('-') && app_->get_subcommands(is_named).empty()) {
    const bool asks = word == "help";
    if (!asks) std::fprintf(stderr, "tercet: there is no command `%s`\n", Shown(word).c_str());
    std::fputs(app_->help().c_str(), asks ? stdout : stderr);
    return asks ? kAllWell : kFailed;
  }
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? kAllWell : kFailed;
  }
  return std::nullopt;
}

std::vector<std::string> CommandLine::Completions(std::span<char* const> words) const {
  std::vector<std::string> found = Candidates(*app_, words);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

template Flag Flags::Add(const char*, int&, const char*);
template Flag Flags::Add(const char*, int64_t&, const char*);
template Flag Flags::Add(const char*, uint64_t&, const char*);
template Flag Flags::Add(const char*, double&, const char*);
template Flag Flags::Add(const char*, std::string&, const char*);
template Flag Flags::Add(const char*, std::optional<int64_t>&, const char*);
template Flag Flags::Add(const char*, std::optional<std::string>&, const char*);
template Flag Flags::Add(const char*, std::vector<std::string>&, const char*);

template <typename T>
using CheckedSetter = std::function<absl::Status(const T&)>;
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<bool>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<int>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<int64_t>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<uint64_t>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<float>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<double>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<std::string>, const char*);
template Flag Flags::AddCheckedSetter(const char*, CheckedSetter<std::vector<std::string>>,
                                      const char*);

}  // namespace tercet::cli
