// tercet api

#include <algorithm>
#include <memory>
#include <vector>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/module_report.h"
#include "client/cli/output/progress.h"
#include "client/cli/parse_files.h"
#include "client/lib/sources/package.h"

namespace tercet::cli {
namespace {

class ApiCommand final : public ClientCommand {
 public:
  ApiCommand() : ClientCommand("api", "Show a package's public API, without importing it") {}

 private:
  void AddFlags(Flags& flags) override {
    AddSourceFlags(flags, search_, options_);
    AddParseDeviceFlag(flags);
    flags.AddSwitch("--private", include_private_,
                    "Show private names too; --json always has them");
    flags.AddSwitch("--graph", graph_, "Show which module imports which instead");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  files::FileSearch search_;
  v1::ParseOptions options_;
  bool include_private_ = false;
  bool graph_ = false;
};

absl::StatusOr<ExitCode> ApiCommand::Call(Client& client) {
  v1::AnalyzePackageRequest request;
  request.set_python_version(options_.python_version());
  request.set_fold_constants(options_.fold_constants());
  request.set_require_real_gpu(options_.require_real_gpu());
  Progress progress("Read", "file");
  ASSIGN_OR_RETURN(const sources::AnalyzedPackage package,
                   sources::AnalyzeFiles(client, search_, request,
                                         [&](int64_t count) { progress.Show(count); }));

  ParseTally tally;
  std::vector<std::vector<std::string>> file_errors(package.response.files_size());
  for (const sources::PackageInput& input : package.inputs) {
    ParsedInput parsed = {.file = {.path = input.path, .status = input.status}};
    if (input.status.ok()) {
      parsed.result = package.response.files(input.result);
      file_errors[input.result] = ErrorsToJson(parsed);
    }
    tally.Add(parsed);
    if (!json()) std::ranges::for_each(ErrorLines(parsed), Print);
  }
  for (const v1::LinkedModule& module : package.response.modules()) {
    if (json()) {
      std::vector<std::string> errors;
      for (const int file : module.files())
        std::ranges::copy(file_errors.at(file), std::back_inserter(errors));
      PrintModuleJson(module, errors);
    } else if (graph_) {
      PrintModuleImports(module);
    } else {
      PrintModuleText(package.response, module, include_private_);
    }
  }
  if (!json()) Print(tally.Text());
  return tally.code();
}

}  // namespace

std::unique_ptr<Command> NewApiCommand() { return std::make_unique<ApiCommand>(); }

}  // namespace tercet::cli
