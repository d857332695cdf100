// tercet replay

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/status.h"
#include "client/cli/verify/commands.h"
#include "client/cli/verify/patience.h"
#include "client/cli/verify/summary.h"
#include "client/cli/verify/tally.h"
#include "client/lib/files/text_file.h"

namespace tercet::cli {
namespace {

struct Recorded {
  FunctionReport report;
  Uses uses;
  std::vector<Trial> trials;
};

absl::StatusOr<Trial> ReadTrial(const Json& line, int number) {
  const Json& result = line["result"];
  const Json& error = line["error"];
  if (line["function"].type() != JsonType::kString || line["args"].type() != JsonType::kArray ||
      (result.type() == JsonType::kMissing && !error.present()))
    return Invalid(R"(a recorded case needs "function", "args", and "result" or "error")");
  Trial trial = {.args = std::string(line["args"].text()), .id = line["id"].Int().value_or(number)};
  trial.expected = error.present() ? Outcome{Outcome::kRaised, error.String(error.text())}
                                   : Outcome{Outcome::kReturned, std::string(result.text()),
                                             std::string(line["args_after"].text())};
  return trial;
}

// In the order of their first cases.
absl::StatusOr<std::vector<Recorded>> ReadRecording(const ReplayJob& command) {
  ASSIGN_OR_RETURN(const std::string text, files::ReadText(command.recording));
  std::vector<Recorded> all;
  std::map<std::string, size_t> places;
  for (const files::Line& line : files::SplitLines(text)) {
    const std::string place = Cat(command.recording, ":", line.number);
    ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(line.text), place));
    const Json& root = document.root();
    ASSIGN_OR_RETURN(Trial trial, Annotate(ReadTrial(root, line.number), place));
    const auto [entry, is_new] = places.try_emplace(root["function"].String(), all.size());
    if (is_new) {
      Recorded& first = all.emplace_back(Recorded{{.name = entry->first}});
      for (const Json* name : root["parameters"].Elements())
        first.report.parameters.push_back(name->String());
      for (const Json* name : root["uses"].Elements()) first.uses.insert(name->String());
    }
    if (command.id.value_or(trial.id) == trial.id)
      all[entry->second].trials.push_back(std::move(trial));
  }
  for (const std::string& name : command.functions) {
    if (!places.contains(name)) return Invalid(command.recording, " has no case of `", name, "`");
  }
  std::erase_if(all, [&](const Recorded& one) {
    return one.trials.empty() || (!command.functions.empty() &&
                                  std::ranges::count(command.functions, one.report.name) == 0);
  });
  if (all.empty())
    return Invalid(command.recording, " has no case", command.id ? " with that id" : "");
  return all;
}

}  // namespace

absl::StatusOr<ExitCode> Run(const ReplayJob& command, Client& client, bool json) {
  ASSIGN_OR_RETURN(std::vector<Recorded> all, ReadRecording(command));
  Port port(command.port.command, command.limits, client);
  Summary summary(command.port, port, json);
  for (auto& [report, uses, trials] : all) {
    Patience patience(kPortStalls);
    RETURN_IF_ERROR(port.Judge(report.name, command.port.rule, trials,
                               std::bind_front(&Patience::Add, &patience)));
    Tally tally(report, uses);
    tally.Add(std::move(trials));
    report.findings = tally.Disagreements();
    for (Finding& finding : report.findings)
      finding.replay = Cat(command.port.rerun, " --id ", finding.trial.id);
    tally.Conclude(patience.StopReason("port"));
    summary.Add(std::move(report));
  }
  return summary.Finish(command.recording);
}

}  // namespace tercet::cli
