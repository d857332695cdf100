// tercet embed

#include <algorithm>
#include <memory>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/print.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/record_error.h"
#include "client/lib/files/records.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintEmbedding(std::string_view id, const v1::EmbedResult& result, bool with_ids, bool json) {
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

class EmbedCommand final : public ClientCommand {
 public:
  EmbedCommand() : ClientCommand("embed", "Turn code or text into vectors") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("file", path_, "JSON Lines of {id, text} or {id, token_ids}, or - for standard input")
        .Required();
    AddModelFlag(flags);
    flags.AddSwitch(
        "--token-ids", [&] { options_.set_include_token_ids(true); }, "Also print the token ids");
    AddRequireGpuFlag(flags, options_, "Fail unless a real GPU runs a real model");
    flags
        .Add("--prompt-name", *options_.mutable_prompt_name(),
             "The model's prompt to put before each text, such as query or document")
        .Utf8();
    flags
        .AddSetter<std::string>(
            "--prompt", [&](const std::string& text) { options_.set_prompt(text); },
            "Or a prompt of your own")
        .Utf8()
        .Excludes("--prompt-name");
    flags
        .AddSetter<int>(
            "--dimensions", [&](int count) { options_.set_dimensions(count); },
            "Keep only the first so many")
        .InRange(1, kMaxCount);
    flags.AddSwitch(
        "--normalize", [&] { options_.set_normalize(true); },
        "Give vectors of length 1 even if the model does not");
    AddOverflowFlag(flags, [&](v1::Overflow value) { options_.set_overflow(value); });
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  std::string path_;
  v1::EmbedOptions options_;
};

absl::StatusOr<ExitCode> EmbedCommand::Call(Client& client) {
  options_.set_model(request_model());
  files::Records records;
  RETURN_IF_ERROR(records.Read(path_));
  int64_t truncated = 0;
  Places places;
  Progress progress("Embedded", "input");
  const auto next = [&] { return records.Next(); };
  RETURN_IF_ERROR(client.Embed(options_, next, [&](const v1::EmbedResult& result) {
    const files::RecordOutcome record = records.Settle(result.error());
    progress.Show(records.succeeded());
    if (PrintRecordError(path_, record, json())) return;
    truncated += result.truncated() ? 1 : 0;
    places.Add(result.execution());
    PrintEmbedding(record.id, result, options_.include_token_ids(), json());
  }));
  if (!json()) {
    Print(Cat("Embedded ", Count(records.succeeded(), "input"), places.Text(), ": ", truncated,
              " truncated, ", records.failed(), " failed. --json prints whole vectors."));
  }
  return records.failed() > 0 ? kFailed : kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewEmbedCommand() { return std::make_unique<EmbedCommand>(); }

}  // namespace tercet::cli
