// tercet mcp. The server is the Python module tercet.mcp, which runs this program's commands.

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "client/cli/command.h"
#include "client/cli/commands/all.h"
#include "client/cpp/local_server.h"

namespace tercet::cli {
namespace {

constexpr char kMcpAdvice[] =
    "pip install Tercet's wheel, or ./client/python, with [mcp] after its name; or set "
    "TERCET_PYTHON to a Python that has it";

// Unlike `python -m`, this imports nothing from the working folder, where a project's own mcp.py or
// json.py would replace the real one.
constexpr char kStartMcp[] = R"py(import sys
advice = sys.argv.pop(1)
sys.path = [folder for folder in sys.path if folder]
try:
    from tercet.mcp import main
except ImportError as error:
    sys.stderr.write("tercet: %s cannot run the MCP server: %s\n" % (sys.executable, error))
    sys.stderr.write("tercet: %s\n" % advice)
    sys.exit(2)
main()
)py";

class McpCommand final : public Command {
 public:
  McpCommand()
      : Command("mcp", "Serve tools to a coding agent, by MCP on standard input and output") {}

  void Declare(Flags& flags) override {
    flags.Add("folder", folder_, "The folder that the tools stay in").ShowDefault();
    flags.Add("--server", address_, "The server's address; also TERCET_SERVER");
    flags.AddSwitch("--local", local_, "Use a private server, even if one is running")
        .Excludes("--server");
  }

  absl::StatusOr<ExitCode> Run() override {
    const std::string named = GetEnv("TERCET_PYTHON");
    const std::string python = named.empty() ? "python3" : named;
    std::vector<std::string> words = {python, "-c", kStartMcp, kMcpAdvice};
    if (!address_.empty()) words.push_back("--server=" + address_);
    if (local_) words.emplace_back("--local");
    words.insert(words.end(), {"--", folder_});
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
    setenv("TERCET_BIN_DIR", ProgramFolder().c_str(), /*replace=*/1);
    execvp(python.c_str(), ArgumentVector(words).data());
    const absl::Status failure = FileError("start", python);
    return Invalid(failure.message(), "; ", kMcpAdvice);
  }

 private:
  std::string folder_ = ".";
  std::string address_;
  bool local_ = false;
};

}  // namespace

std::unique_ptr<Command> NewMcpCommand() { return std::make_unique<McpCommand>(); }

}  // namespace tercet::cli
