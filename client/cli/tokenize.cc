// tercet tokenize

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/records.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

std::string ToJson(std::string_view id, const v1::TokenizeResult& result,
                   const v1::TokenizeOptions& options) {
  JsonObject line;
  line.AddRaw("id", id).Add("token_count", result.token_count()).Add("too_long", result.too_long());
  if (!options.omit_ids())
    line.AddRaw("token_ids", Cat("[", absl::StrJoin(result.token_ids(), ","), "]"));
  std::vector<std::string> pairs;
  for (int i = 0; i + 1 < result.offsets_size(); i += 2)
    pairs.push_back(Cat("[", result.offsets(i), ",", result.offsets(i + 1), "]"));
  if (!options.omit_offsets()) line.AddArray("offsets", pairs);
  return line.AddRaw("execution", tercet::ToJson(result.execution())).Finish();
}

}  // namespace

absl::StatusOr<ExitCode> Run(const TokenizeCommand& command, Client& client, bool json) {
  Records records;
  RETURN_IF_ERROR(records.Read(command.path));
  const auto next = [&]() -> std::optional<v1::TokenizeInput> {
    std::optional<v1::EmbedInput> record = records.Next(true);
    if (!record) return std::nullopt;
    v1::TokenizeInput input;
    input.set_text(std::move(*record->mutable_text()));
    return input;
  };
  v1::TokenizeOptions options = command.options;
  if (!json) options.set_omit_ids(true);
  if (options.omit_ids()) options.set_omit_offsets(true);
  int64_t tokens = 0;
  int64_t too_long = 0;
  Places places;
  RETURN_IF_ERROR(client.Tokenize(options, next, [&](const v1::TokenizeResult& result) {
    const std::optional<std::string_view> id = records.Settle(result.error(), json);
    if (!id) return;
    tokens += result.token_count();
    too_long += result.too_long() ? 1 : 0;
    places.Add(result.execution());
    if (json) return PrintRaw(ToJson(*id, result, options));
    Print(Cat(*id, ": ", Count(result.token_count(), "token"),
              result.too_long() ? ", too long for the model" : ""));
  }));
  if (!json) {
    Print(Cat("Tokenized ", Count(records.succeeded(), "input"), places.Text(), ": ",
              Count(tokens, "token"), ", ", too_long, " too long, ", records.failed(),
              " failed. --json prints ids and offsets."));
  }
  return records.failed() > 0 ? kFailed : kAllWell;
}

}  // namespace tercet::cli
