// tercet compare

#include "client/lib/compare/compare.h"

#include <memory>
#include <string>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/compare_report.h"
#include "client/cli/output/print.h"

namespace tercet::cli {
namespace {

class CompareCommand final : public ClientCommand {
 public:
  CompareCommand()
      : ClientCommand("compare", "Compare two files of arrays, JSON or tables, or two folders") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("expected", expected_, "The original's output").Required();
    flags.Add("actual", actual_, "The port's output").Required();
    AddRuleFlags(flags, options_.rule);
    flags.Add("--key", options_.key,
              "Join rows on this key or column; by default, JSON Lines on id");
    flags.AddSwitch("--by-position", options_.by_position, "Pair rows in their order instead")
        .Excludes("--key");
    flags
        .Add("--delimiter", options_.table.delimiter,
             "Between a table's cells; by default, it is found")
        .OneOf({",", ";", "|", "tab"});
    flags
        .Add("--decimal", options_.table.decimal,
             "A table's decimal mark, where its numbers leave that open")
        .OneOf({"point", "comma"});
    flags.AddSwitch("--keep-empty-rows", options_.table.keep_empty_rows,
                    "A table's row of only delimiters holds missing values, and is no blank row");
    AddRequireGpuFlag(flags, options_.rule, "Fail unless a real GPU compares the arrays");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  std::string expected_;
  std::string actual_;
  compare::Options options_;
};

absl::StatusOr<ExitCode> CompareCommand::Call(Client& client) {
  CompareReport report(json());
  ASSIGN_OR_RETURN(const compare::Totals totals,
                   compare::ComparePaths(expected_, actual_, options_, client, report));
  for (int i = 0; i < options_.rule.tolerances_size(); ++i) {
    if (!totals.used_tolerances.contains(i))
      PrintError(Cat("--tolerance: nothing is at ", options_.rule.tolerances(i).path()));
  }
  report.PrintSummary(totals);
  return totals.same() ? kAllWell : kFindings;
}

}  // namespace

std::unique_ptr<Command> NewCompareCommand() { return std::make_unique<CompareCommand>(); }

}  // namespace tercet::cli
