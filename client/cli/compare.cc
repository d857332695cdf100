// tercet compare

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/commands.h"
#include "client/cli/npy.h"
#include "client/cli/output.h"
#include "client/cli/text_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

struct Side {
  std::string path;
  std::optional<v1::Tensor> tensor;
  std::string text;
  std::vector<Line> values;  // Views of `text`: one, or one for each line of JSON Lines.

  size_t size() const { return tensor ? 1 : values.size(); }
};

bool IsJsonLines(const std::string& path, std::string_view text) {
  const std::string name = absl::AsciiStrToLower(path);
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson")) return true;
  // No one JSON value has another whole value as its first line.
  const std::vector<Line> lines = SplitLines(text);
  return lines.size() > 1 && JsonDocument::Parse(lines[0].text).ok();
}

absl::Status Load(const std::string& path, Side& side) {
  side.path = path;
  ASSIGN_OR_RETURN(std::string bytes, ReadInput(path));
  if (IsNpy(bytes)) {
    ASSIGN_OR_RETURN(side.tensor, Annotate(ReadNpy(std::move(bytes)), path));
    return absl::OkStatus();
  }
  if (bytes.starts_with("PK\3\4"))
    return Invalid(path, " is a zip archive, such as .npz; unpack it and compare its .npy files");
  if (path.ends_with(".npy")) return Invalid(path, " does not begin like a .npy file");
  ASSIGN_OR_RETURN(side.text, ToUtf8(std::move(bytes), path));
  side.values =
      IsJsonLines(path, side.text) ? SplitLines(side.text) : std::vector<Line>{{1, side.text}};
  return absl::OkStatus();
}

v1::Output TakeOutput(Side& side, size_t index) {
  v1::Output output;
  side.tensor ? void(*output.mutable_tensor() = std::move(*side.tensor))
              : output.set_json(std::string(side.values[index].text));
  return output;
}

std::string ToJson(const v1::Mismatch& mismatch) {
  JsonObject json;
  json.Add("place", mismatch.place())
      .Add("expected", mismatch.expected())
      .Add("actual", mismatch.actual())
      .Add("reason", mismatch.reason());
  if (!mismatch.has_absolute_error()) return json.Finish();
  json.Add("absolute_error", mismatch.absolute_error())
      .Add("relative_error", mismatch.relative_error());
  return json.Add("ulp_error", mismatch.ulp_error()).Finish();
}

std::string ToJson(const v1::Rule& rule) {
  JsonObject json;
  json.Add("preset", EnumLabel(rule.preset()))
      .Add("rtol", rule.rtol())
      .Add("atol", rule.atol())
      .Add("max_ulps", rule.max_ulps());
  json.Add("nan_equal", rule.nan_equal()).Add("signed_zeros_equal", rule.signed_zeros_equal());
  return json.Add("check_types", rule.check_types()).Finish();
}

void PrintJson(size_t index, const v1::VerifyResult& result) {
  JsonObject json;
  json.Add("case", index + 1)
      .Add("verdict", EnumLabel(result.verdict()))
      .Add("compared_count", result.compared_count());
  json.Add("mismatch_count", result.mismatch_count())
      .Add("tolerated_count", result.tolerated_count());
  if (result.has_first_mismatch()) json.AddRaw("first_mismatch", ToJson(result.first_mismatch()));
  if (result.has_worst_absolute()) {
    json.AddRaw("worst_absolute", ToJson(result.worst_absolute()))
        .AddRaw("worst_relative", ToJson(result.worst_relative()));
    json.AddRaw("worst_ulps", ToJson(result.worst_ulps()));
  }
  PrintRaw(json.AddRaw("rule", ToJson(result.rule()))
               .AddRaw("execution", tercet::ToJson(result.execution()))
               .Finish());
}

std::string Describe(const v1::Mismatch& mismatch) {
  const auto value = [](const std::string& text) { return text.empty() ? "nothing" : text; };
  return Cat("at ", mismatch.place(), ": expected ", value(mismatch.expected()), ", actual ",
             value(mismatch.actual()));
}

void PrintText(const std::string& label, const v1::VerifyResult& result) {
  if (result.verdict() == v1::VERDICT_SAME) return;
  Print(
      Cat(label, Count(result.mismatch_count(), "mismatch", "mismatches"),
          result.compared_count() > 0 ? Cat(" in ", Count(result.compared_count(), "value")) : ""));
  Print(Cat("  first ", Describe(result.first_mismatch()), " (", result.first_mismatch().reason(),
            ")"));
  if (!result.has_worst_absolute()) return;
  Print(Cat("  worst absolute error ", result.worst_absolute().absolute_error(), " ",
            Describe(result.worst_absolute())));
  Print(Cat("  worst relative error ", result.worst_relative().relative_error(), " ",
            Describe(result.worst_relative())));
  Print(Cat("  worst error in ULPs ", result.worst_ulps().ulp_error(), " ",
            Describe(result.worst_ulps())));
}

struct Totals {
  void Add(const v1::VerifyResult& result) {
    differing += result.verdict() == v1::VERDICT_DIFFERS ? 1 : 0;
    mismatches += result.mismatch_count();
    tolerated += result.tolerated_count();
    places.Add(result.execution());
    rule = result.rule();
  }

  int64_t differing = 0;
  int64_t mismatches = 0;
  int64_t tolerated = 0;
  Places places;
  v1::Rule rule;
};

// Puts the file and the line in place of the field that the server names.
std::string Locate(const std::string& message, const Side& expected, const Side& actual,
                   size_t index) {
  for (const auto& [field, side] :
       {std::pair("expected.json:", &expected), std::pair("actual.json:", &actual)}) {
    if (!message.starts_with(field)) continue;
    const std::string line = side->size() > 1 ? Cat(":", side->values[index].number) : "";
    return Cat(side->path, line, message.substr(message.find(':')));
  }
  return message;
}

}  // namespace

absl::StatusOr<ExitCode> Run(const CompareCommand& command, Client& client, bool json) {
  Side expected;
  Side actual;
  RETURN_IF_ERROR(Load(command.expected, expected));
  RETURN_IF_ERROR(Load(command.actual, actual));
  if (expected.tensor.has_value() != actual.tensor.has_value())
    return Invalid("one file is .npy and the other is JSON; both must be of one kind");
  if (expected.size() == 0 && actual.size() == 0)
    return Invalid("both files are empty, so nothing was compared");
  const size_t cases = std::min(expected.size(), actual.size());
  size_t sent = 0;
  const auto next = [&]() -> std::optional<v1::VerifyCase> {
    if (sent == cases) return std::nullopt;
    v1::VerifyCase pair;
    *pair.mutable_expected() = TakeOutput(expected, sent);
    *pair.mutable_actual() = TakeOutput(actual, sent++);
    return pair;
  };
  size_t received = 0;
  int64_t failed = 0;
  Totals totals;
  RETURN_IF_ERROR(client.Verify(command.options, next, [&](const v1::VerifyResult& result) {
    const size_t index = received++;
    if (result.has_error()) {
      ++failed;
      const std::string message = Locate(result.error().message(), expected, actual, index);
      if (json) PrintRaw(JsonObject().Add("case", index + 1).Add("error", message).Finish());
      return PrintError(message);
    }
    totals.Add(result);
    json ? PrintJson(index, result)
         : PrintText(expected.size() > 1 ? Cat("line ", expected.values[index].number, ": ") : "",
                     result);
  }));
  if (failed > 0)
    return Invalid(Count(failed, "case"), " could not be compared, so there is no verdict");

  const bool same = totals.differing == 0 && expected.size() == actual.size();
  const char* verdict = same ? "same" : "differs";
  if (json) {
    JsonObject summary;
    summary.Add("verdict", verdict)
        .Add("expected_cases", expected.size())
        .Add("actual_cases", actual.size());
    summary.Add("differing_cases", totals.differing).Add("mismatch_count", totals.mismatches);
    PrintRaw(summary.Add("tolerated_count", totals.tolerated).Finish());
    return same ? kAllWell : kFindings;
  }
  if (expected.size() != actual.size()) {
    Print(Cat(expected.path, " has ", Count(static_cast<int64_t>(expected.size()), "case"),
              ", but ", actual.path, " has ", actual.size()));
  }
  const v1::Rule& rule = totals.rule;
  if (cases > 0)
    Print(Cat("Rule: ", EnumLabel(rule.preset()), ", rtol ", rule.rtol(), ", atol ", rule.atol(),
              ", ulp ", rule.max_ulps()));
  Print(Cat(verdict, ": ", Count(static_cast<int64_t>(cases), "case"), " compared",
            totals.places.Text(), ", ", totals.differing, " differing; ",
            Count(totals.tolerated, "value"), " unequal but within tolerance"));
  return same ? kAllWell : kFindings;
}

}  // namespace tercet::cli
