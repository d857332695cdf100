// tercet embed

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/records.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintResult(std::string_view id, const v1::EmbedResult& result, bool with_ids, bool json) {
  std::vector<float> vector = EmbeddingOf(result);
  const std::string ids = with_ids ? Cat("[", absl::StrJoin(result.token_ids(), ","), "]") : "";
  if (json) {
    JsonObject line;
    line.AddRaw("id", id).AddRaw("embedding", JsonFloats(vector));
    line.Add("token_count", result.token_count()).Add("truncated", result.truncated());
    line.Add("window_count", result.window_count());
    if (with_ids) line.AddRaw("token_ids", ids);
    return PrintRaw(line.AddRaw("execution", ToJson(result.execution())).Finish());
  }
  const size_t dimensions = vector.size();
  vector.resize(std::min<size_t>(dimensions, 4));
  const auto brief = [](std::string* out, float value) {
    absl::StrAppendFormat(out, "%.4f", value);
  };
  Print(Cat(id, ": [", absl::StrJoin(vector, ", ", brief), ", ...] ", dimensions, " dimensions, ",
            Count(result.token_count(), "token"), result.truncated() ? ", truncated" : "",
            result.window_count() > 1 ? Cat(" in ", result.window_count(), " windows") : "",
            with_ids ? " " : "", ids));
}

}  // namespace

absl::StatusOr<ExitCode> Run(const EmbedCommand& command, Client& client, bool json) {
  Records records;
  RETURN_IF_ERROR(records.Read(command.path));
  int64_t truncated = 0;
  Places places;
  const auto next = [&] { return records.Next(); };
  RETURN_IF_ERROR(client.Embed(command.options, next, [&](const v1::EmbedResult& result) {
    const std::optional<std::string_view> id = records.Settle(result.error(), json);
    if (!id) return;
    truncated += result.truncated() ? 1 : 0;
    places.Add(result.execution());
    PrintResult(*id, result, command.options.include_token_ids(), json);
  }));
  if (!json) {
    Print(Cat("Embedded ", Count(records.succeeded(), "input"), places.Text(), ": ", truncated,
              " truncated, ", records.failed(), " failed. --json prints whole vectors."));
  }
  return records.failed() > 0 ? kFailed : kAllWell;
}

}  // namespace tercet::cli
