#include "engine/tokenizer/pre_tokenizer.h"

#include <algorithm>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/normalizer.h"

namespace tercet::tokenizer {
namespace {

absl::StatusOr<SplitRule> ReadPattern(const Json& json) {
  const auto with_digits = [](const char* digits) {
    return Cat(R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|)", digits,
               R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)");
  };
  const std::string pattern = json["pattern"]["Regex"].String();
  if (json["behavior"].String() == "Isolated" && !json["invert"].Bool(false)) {
    if (pattern == with_digits(R"(\p{N})")) return SplitRule::kQwen;
    if (pattern == with_digits(R"(\p{N}{1,3})")) return SplitRule::kLlama;
  }
  return absl::UnimplementedError(
      Cat("the pre_tokenizer 'Split' is supported only as Qwen and Llama 3 use it, not with ",
          json["pattern"].text(), " and ", json["behavior"].text()));
}

absl::StatusOr<SplitRule> ReadRule(const Json& json) {
  const std::string type = json["type"].String();
  if (type == "BertPreTokenizer") return SplitRule::kBert;
  if (type == "WhitespaceSplit") return SplitRule::kSpaces;
  if (type == "Whitespace") return SplitRule::kWordsOrSigns;
  if (type == "Digits")
    return json["individual_digits"].Bool(false) ? SplitRule::kEachDigit : SplitRule::kDigitRuns;
  if (type == "Split") return ReadPattern(json);
  if (type != "Punctuation") return UnsupportedStep("pre_tokenizer", json);
  if (json["behavior"].String("Isolated") == "Isolated") return SplitRule::kPunctuation;
  return absl::UnimplementedError("the pre_tokenizer 'Punctuation' is supported only as Isolated");
}

absl::StatusOr<MarkSpaces> ReadMetaspace(const Json& json) {
  const std::string mark = RepairUtf8(json["replacement"].String());
  if (CountCodePoints(mark) != 1) return Invalid("Metaspace's replacement must be one character");
  constexpr std::string_view kSchemes[] = {"never", "first", "always"};
  const auto* scheme = std::ranges::find(
      kSchemes,
      json["prepend_scheme"].String(json["add_prefix_space"].Bool(true) ? "always" : "never"));
  if (scheme == std::end(kSchemes)) return Invalid("Metaspace's prepend_scheme is not known");
  return MarkSpaces{mark, static_cast<MarkSpaces::Lead>(scheme - kSchemes),
                    json["split"].Bool(true)};
}

}  // namespace

void MarkSpaces::Apply(const TextView& view, Rewriter& out) const {
  const std::string_view text = view.text;
  const bool marked = text.starts_with(' ') || text.starts_with(mark);
  if (!marked && (lead == kAlways || (lead == kFirst && view.first))) out.Put(mark, 0, 1);
  for (size_t at = 0; at < text.size();) {
    const size_t space = std::min(text.find(' ', at), text.size());
    out.Keep(at, space);
    if (space < text.size()) out.Put(mark, space, space + 1);
    at = space + 1;
  }
}

absl::Status PreTokenizer::Add(const Json& json, const Json& config) {
  if (!json.present()) return absl::OkStatus();
  const std::string type = json["type"].String();
  if (byte_level)
    return absl::UnimplementedError(
        Cat("the pre_tokenizer '", type, "' after ByteLevel is not supported"));
  if (type == "Sequence") {
    for (const Json* step : json["pretokenizers"].Elements()) RETURN_IF_ERROR(Add(*step, Json()));
  } else if (type == "ByteLevel") {
    byte_level = true;
    if (config["add_prefix_space"].Bool(json["add_prefix_space"].Bool(true)))
      steps.emplace_back(MarkSpaces{" ", MarkSpaces::kAlways, false});
    if (json["use_regex"].Bool(true)) steps.emplace_back(SplitRule::kGpt2);
  } else if (type == "Metaspace") {
    ASSIGN_OR_RETURN(steps.emplace_back(), ReadMetaspace(json));
  } else {
    ASSIGN_OR_RETURN(steps.emplace_back(), ReadRule(json));
  }
  if (steps.size() > 16) return Invalid("the pre_tokenizer has more than 16 steps");
  return absl::OkStatus();
}

}  // namespace tercet::tokenizer
