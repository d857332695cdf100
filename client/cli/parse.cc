// tercet parse

#include <algorithm>

#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/api_text.h"
#include "client/cli/commands.h"
#include "client/cli/message_json.h"
#include "client/cli/parse_files.h"
#include "client/cli/parse_json.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintJson(const ParsedInput& input, const ParseCommand& command) {
  const v1::ParseResult& result = input.result;
  JsonObject json;
  json.Add("path", input.file.path).AddArray("errors", ErrorsToJson(input));
  if (!input.file.status.ok())
    return PrintRaw(json.Add("error", ToStd(input.file.status.message())).Finish());
  if (result.omitted_error_count() > 0)
    json.Add("omitted_error_count", result.omitted_error_count());
  if (result.python2()) json.Add("python2", true);
  std::vector<std::string> cells;
  for (const v1::Cell& cell : result.cells()) cells.push_back(MessageToJson(cell).Finish());
  if (!cells.empty()) json.AddArray("cells", cells);
  if (!command.quiet) {
    if (result.has_tokens()) json.AddArray("tokens", TokensToJson(result, input.source));
    if (result.has_tree()) json.AddArray("tree", NodesToJson(result));
    if (!result.dump().empty()) json.Add("dump", result.dump());
    if (result.has_api()) json.AddRaw("api", MessageToJson(result.api()).Finish());
    if (command.options.include_chunks())
      json.AddArray("chunks", ChunksToJson(result, input.source));
  }
  PrintRaw(json.AddRaw("execution", ToJson(result.execution())).Finish());
}

void PrintText(const ParsedInput& input, const ParseCommand& command) {
  const v1::ParseResult& result = input.result;
  std::ranges::for_each(ErrorLines(input), Print);
  if (command.quiet) return;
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

}  // namespace

absl::StatusOr<ExitCode> Run(const ParseCommand& command, Client& client, bool json) {
  const auto print = [&](const ParsedInput& input) {
    json ? PrintJson(input, command) : PrintText(input, command);
  };
  ASSIGN_OR_RETURN(const ParseTally tally, ParseFiles(command, client, print));
  if (!json) Print(tally.Text());
  return tally.code();
}

}  // namespace tercet::cli
