// tercet parse

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/api_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/parse_json.h"
#include "client/cli/parse_files.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintParsedJson(const ParsedInput& input, const v1::ParseOptions& options, bool quiet) {
  const v1::ParseResult& result = input.result;
  JsonObject json;
  json.Add("path", input.file.path).AddArray("errors", ErrorsToJson(input));
  if (!input.file.status.ok())
    return PrintRaw(json.Add("error", ToStd(input.file.status.message())).Finish());
  if (result.omitted_error_count() > 0)
    json.Add("omitted_error_count", result.omitted_error_count());
  if (result.python2()) json.Add("python2", true);
  std::vector<std::string> cells;
  for (const v1::Cell& cell : result.cells()) cells.push_back(MessageToJson(cell));
  if (!cells.empty()) json.AddArray("cells", cells);
  if (!quiet) {
    if (result.has_tokens()) json.AddArray("tokens", TokensToJson(result, input.source));
    if (result.has_tree()) json.AddArray("tree", NodesToJson(result));
    if (!result.dump().empty()) json.Add("dump", result.dump());
    if (result.has_api()) json.AddRaw("api", MessageToJson(result.api()));
    if (options.include_chunks()) json.AddArray("chunks", ChunksToJson(result, input.source));
  }
  PrintRaw(json.AddRaw("execution", ToJson(result.execution())).Finish());
}

void PrintParsedText(const ParsedInput& input, bool quiet) {
  const v1::ParseResult& result = input.result;
  std::ranges::for_each(ErrorLines(input), Print);
  if (quiet) return;
  if (result.has_tokens() || result.has_tree() || !result.dump().empty() || result.has_api())
    Print(Cat(input.file.path, ":"));
  if (result.has_tokens()) std::ranges::for_each(TokensToJson(result, input.source), Print);
  if (result.has_tree()) std::ranges::for_each(NodesToJson(result), Print);
  if (!result.dump().empty()) PrintRaw(result.dump());
  for (const v1::Definition& definition : result.api().definitions())
    PrintDefinition(definition, definition.name(), DepthOf(definition) + 1);
  for (const v1::Chunk& chunk : result.chunks()) {
    Print(Cat(input.file.path, ":", chunk.line(), "-", chunk.end_line(), ": ",
              EnumLabel(chunk.kind()), chunk.qualified_name().empty() ? "" : " ",
              chunk.qualified_name(), chunk.part() > 0 ? Cat(", part ", chunk.part()) : ""));
  }
}

class ParseCommand final : public ClientCommand {
 public:
  ParseCommand() : ClientCommand("parse", "Parse Python files as CPython 3.15 does") {}

 private:
  void AddFlags(Flags& flags) override {
    AddSourceFlags(flags, job_.search, job_.options);
    AddParseDeviceFlag(flags);
    const auto with = [&options = job_.options](const std::vector<std::string>& parts) {
      options.set_include_tokens(std::ranges::count(parts, "tokens") > 0);
      options.set_include_tree(std::ranges::count(parts, "tree") > 0);
      options.set_include_dump(std::ranges::count(parts, "dump") > 0);
      options.set_include_api(std::ranges::count(parts, "api") > 0);
      options.set_include_chunks(std::ranges::count(parts, "chunks") > 0);
    };

    flags
        .AddSetter<std::vector<std::string>>("--with", with,
                                             "What to print besides errors, with commas")
        .CommaSeparated()
        .OneOf({"tokens", "tree", "dump", "api", "chunks"});
    flags
        .AddSetter<int>(
            "--max-chunk-bytes", [&](int bytes) { job_.options.set_max_chunk_bytes(bytes); },
            "Split longer chunks between statements")
        .InRange(1, kMaxCount)
        .ShowDefault("2000");
    const auto format = [&](const std::string& name) {
      v1::SourceFormat_Parse("SOURCE_FORMAT_" + absl::AsciiStrToUpper(name),
                             &job_.format.emplace());
    };
    flags
        .AddSetter<std::string>("--format", format,
                                "How to read the files; by default, by their names")
        .OneOf({"python", "notebook", "ipython"});
    flags.AddSwitch(
        "--check-tree", [&] { job_.options.set_check_tree(true); },
        "Check the structure of each tree");
    flags.AddSwitch("--quiet", quiet_, "Receive what --with names, but do not print it");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  ParseJob job_;
  bool quiet_ = false;
};

absl::StatusOr<ExitCode> ParseCommand::Call(Client& client) {
  const auto print = [&](const ParsedInput& input) {
    if (json()) {
      PrintParsedJson(input, job_.options, quiet_);
    } else {
      PrintParsedText(input, quiet_);
    }
  };
  ASSIGN_OR_RETURN(const ParseTally tally, ParseFiles(job_, client, print));
  if (!json()) Print(tally.Text());
  return tally.code();
}

}  // namespace

std::unique_ptr<Command> NewParseCommand() { return std::make_unique<ParseCommand>(); }

}  // namespace tercet::cli
