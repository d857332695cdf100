// Declares and parses the command line. CLI11 does the work, but its headers take longer to compile
// than all the commands together, so only flags.cc includes them.

#ifndef TERCET_CLIENT_CLI_FLAGS_H_
#define TERCET_CLIENT_CLI_FLAGS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/exit_code.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace tercet::cli {

// A declared flag or positional argument. The methods refine it, and can be chained.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag& Required();
  // `name` is that of a flag which was declared earlier.
  Flag& Needs(const char* name);
  Flag& Excludes(const char* name);

  Flag& OneOf(std::vector<std::string> choices);
  // For integers. Both bounds are allowed.
  Flag& InRange(int64_t least, int64_t most);
  // Like InRange, and --help shows the bounds.
  Flag& InShownRange(int64_t least, int64_t most);
  // For real numbers. It refuses NaN.
  Flag& Between(double least, double most);
  Flag& Utf8();
  // For a file that the command writes besides its standard output. It refuses "-".
  Flag& OutputFile();
  // `check` returns what is wrong with a value, or "".
  Flag& Check(std::function<std::string(const std::string&)> check);

  // For a list: each use of the flag takes one word, so the words after it stay positional.
  Flag& Repeatable();
  // Like Repeatable, and the word is split at commas.
  Flag& CommaSeparated();

  // Makes --help show the variable's present value, or `text`, as the default.
  Flag& ShowDefault();
  Flag& ShowDefault(const char* text);
  // Lists the flag under a heading of its own in --help.
  Flag& InGroup(const char* heading);

 private:
  CLI::Option* option_;
};

// One use of a flag or positional argument on the command line.
struct GivenFlag {
  std::string name;  // Its long name, without dashes.
  bool positional;
  std::optional<std::string> value;  // A switch has none.
};

// The flags of one command. A name such as "-c,--collection" declares a flag, and one with no dash
// a positional argument. Variables and callbacks must live until the command line is parsed.
// The end of flags.cc lists the types that the templates take.
class Flags {
 public:
  explicit Flags(CLI::App* command) : command_(command) {}

  template <typename T>
  Flag Add(const char* name, T& variable, const char* help);

  // If `set` fails, its message is shown as a usage error.
  template <typename T>
  Flag AddCheckedSetter(const char* name, std::function<absl::Status(const T&)> set,
                        const char* help);

  // Calls `set` with the value, if the flag is given.
  template <typename T, typename Setter>
  Flag AddSetter(const char* name, Setter set, const char* help) {
    const auto checked = [set = std::move(set)](const T& value) {
      set(value);
      return absl::OkStatus();
    };
    return AddCheckedSetter<T>(name, checked, help);
  }

  // A flag that takes no value.
  Flag AddSwitch(const char* name, bool& variable, const char* help);
  Flag AddSwitch(const char* name, std::function<void()> set, const char* help);

  // After parsing: whether the command line named this command.
  bool chosen() const;
  // After parsing: what was given, in the order of declaration.
  std::vector<GivenFlag> Given() const;

 private:
  CLI::App* command_;
};

// A program's command line, which must name exactly one command.
class CommandLine {
 public:
  CommandLine(const char* description, const char* footer);
  ~CommandLine();

  // The result is valid for as long as this object is.
  Flags AddCommand(const char* name, const char* help);

  // Returns a code if the program should now end, having printed help, its version or an error.
  std::optional<ExitCode> Parse(int argc, char** argv);

  // For shell completion: the commands, flags or choices that begin with the last of `words`, which
  // are those after the program's name.
  std::vector<std::string> Completions(std::span<char* const> words) const;

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_FLAGS_H_
