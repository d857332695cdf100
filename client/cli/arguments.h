// The command line, as it is parsed.

#ifndef TERCET_CLIENT_CLI_ARGUMENTS_H_
#define TERCET_CLIENT_CLI_ARGUMENTS_H_

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/utf8.h"
#include "client/cli/collection_commands.h"
#include "client/cli/commands.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {

struct Arguments {
  std::string server = "127.0.0.1:50051";
  Credentials credentials;
  std::string api_key_file;
  bool local = false;
  bool json = false;
  double timeout = 0;
  std::string device;
  std::string model;
  std::string precision;
  std::string parse_device;
  std::string store;
  bool require_gpu = false;
  ParseCommand parse;
  ApiCommand api;
  EmbedCommand embed;
  TokenizeCommand tokenize;
  std::vector<std::string> pull;
  CompareCommand compare;
  VerifyCommand verify;
  RecordCommand record;
  ReplayCommand replay;
  StatusCommand status;
  BenchCommand bench;
  IndexCommand index;
  SearchCommand search;
  DuplicatesCommand duplicates;
  ClusterCommand cluster;
  CollectionsCommand collections;
  std::function<absl::StatusOr<ExitCode>(Client&)> run;
  std::vector<std::string> errand;  // Flags for tercetd, if it is to do the job itself.
};

void AddCommonOptions(CLI::App& sub, Arguments& arguments);

// Adds a command, with the options that all of them take.
template <typename Command>
CLI::App& AddCommand(CLI::App& app, const char* name, const char* help, const Command& command,
                     Arguments& arguments) {
  CLI::App& sub = *app.add_subcommand(name, help);
  AddCommonOptions(sub, arguments);
  sub.callback([&] {
    arguments.run = [&](Client& client) { return Run(command, client, arguments.json); };
  });
  return sub;
}

inline void AddModelOption(CLI::App& sub, Arguments& arguments) {
  sub.add_option("--model", arguments.model,
                 "One of the server's models; with --local, the model to load");
}

inline std::string CheckUtf8(const std::string& text) {
  return FindInvalidUtf8(text) == std::string::npos ? "" : "it must be UTF-8";
}

inline void AddFileSearch(CLI::App& sub, FileSearch& search, const char* help) {
  sub.add_option("paths", search.paths, help)->required();
  sub.add_option("--exclude", search.excludes, "Also pass over these patterns, as in .gitignore")
      ->delimiter(',')
      ->allow_extra_args(false);
  sub.add_flag("--no-ignore", search.no_ignore,
               "Look in virtual environments, tools' folders, and what git ignores");
}

// For an enum of the API, whose values are `prefix` and a choice in capitals. The first is the
// default.
template <typename Enum>
void AddChoice(CLI::App& sub, const char* name, const char* prefix,
               const std::vector<std::string>& choices, std::function<void(Enum)> set,
               const char* help) {
  const auto parse = [prefix, set = std::move(set)](const std::string& choice) {
    set(static_cast<Enum>(google::protobuf::GetEnumDescriptor<Enum>()
                              ->FindValueByName(prefix + absl::AsciiStrToUpper(choice))
                              ->number()));
  };
  sub.add_option_function<std::string>(name, parse, help)
      ->check(CLI::IsMember(choices))
      ->default_str(choices[0]);
}

inline void AddOverflow(CLI::App& sub, std::function<void(v1::Overflow)> set) {
  AddChoice(sub, "--overflow", "OVERFLOW_", {"truncate", "refuse", "windows"}, std::move(set),
            "For input past the model's length");
}

void AddBenchCommand(CLI::App& app, Arguments& arguments);
void AddCollectionCommands(CLI::App& app, Arguments& arguments);
void AddVerifyCommands(CLI::App& app, Arguments& arguments);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_ARGUMENTS_H_
