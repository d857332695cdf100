// What the shells' completion scripts ask for.

#ifndef TERCET_CLIENT_CLI_COMPLETION_H_
#define TERCET_CLIENT_CLI_COMPLETION_H_

#include <CLI/CLI.hpp>
#include <span>

namespace tercet::cli {

// `words` are those after the program's name; the last is being typed. Prints what it may become,
// one a line. With nothing, the shell offers files.
void PrintCompletions(const CLI::App& app, std::span<char* const> words);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMPLETION_H_
