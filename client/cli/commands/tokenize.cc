// tercet tokenize

#include <memory>
#include <optional>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/output/print.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/record_error.h"
#include "client/lib/files/records.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

std::string TokenIdsToJson(std::string_view id, const v1::TokenizeResult& result,
                           const v1::TokenizeOptions& options) {
  JsonObject line;
  line.AddRaw("id", id).Add("token_count", result.token_count()).Add("too_long", result.too_long());
  if (!options.omit_ids())
    line.AddRaw("token_ids", Cat("[", absl::StrJoin(result.token_ids(), ","), "]"));
  std::vector<std::string> pairs;
  for (int i = 0; i + 1 < result.offsets_size(); i += 2)
    pairs.push_back(Cat("[", result.offsets(i), ",", result.offsets(i + 1), "]"));
  if (!options.omit_offsets()) line.AddArray("offsets", pairs);
  return line.AddRaw("execution", ToJson(result.execution())).Finish();
}

class TokenizeCommand final : public ClientCommand {
 public:
  TokenizeCommand() : ClientCommand("tokenize", "Give a model's token ids, offsets and counts") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("file", path_, "JSON Lines of {id, text}, or - for standard input").Required();
    AddModelFlag(flags);
    flags.AddSwitch(
        "--no-special-tokens", [&] { options_.set_omit_special_tokens(true); },
        "Leave out tokens such as [CLS]");
    flags.AddSwitch("--count", [&] { options_.set_omit_ids(true); }, "Give only counts");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  std::string path_;
  v1::TokenizeOptions options_;
};

absl::StatusOr<ExitCode> TokenizeCommand::Call(Client& client) {
  options_.set_model(request_model());
  files::Records records;
  RETURN_IF_ERROR(records.Read(path_));
  const auto next = [&]() -> std::optional<v1::TokenizeInput> {
    std::optional<v1::EmbedInput> record = records.Next(true);
    if (!record) return std::nullopt;
    v1::TokenizeInput input;
    input.set_text(std::move(*record->mutable_text()));
    return input;
  };
  if (!json()) options_.set_omit_ids(true);
  if (options_.omit_ids()) options_.set_omit_offsets(true);
  int64_t tokens = 0;
  int64_t too_long = 0;
  Places places;
  Progress progress("Tokenized", "input");
  RETURN_IF_ERROR(client.Tokenize(options_, next, [&](const v1::TokenizeResult& result) {
    const files::RecordOutcome record = records.Settle(result.error());
    progress.Show(records.succeeded());
    if (PrintRecordError(path_, record, json())) return;
    tokens += result.token_count();
    too_long += result.too_long() ? 1 : 0;
    places.Add(result.execution());
    if (json()) return PrintRaw(TokenIdsToJson(record.id, result, options_));
    Print(Cat(record.id, ": ", Count(result.token_count(), "token"),
              result.too_long() ? ", too long for the model" : ""));
  }));
  if (!json()) {
    Print(Cat("Tokenized ", Count(records.succeeded(), "input"), places.Text(), ": ",
              Count(tokens, "token"), ", ", too_long, " too long, ", records.failed(),
              " failed. --json prints ids and offsets."));
  }
  return records.failed() > 0 ? kFailed : kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewTokenizeCommand() { return std::make_unique<TokenizeCommand>(); }

}  // namespace tercet::cli
