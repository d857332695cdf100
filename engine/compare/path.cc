#include "engine/compare/path.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

// Only * is special, since column names are full of brackets and question marks.
bool MatchesGlob(std::string_view glob, std::string_view name) {
  size_t star = glob.find('*');
  if (star == std::string_view::npos) return glob == name;
  if (!name.starts_with(glob.substr(0, star))) return false;
  name.remove_prefix(star);
  for (glob.remove_prefix(star + 1); (star = glob.find('*')) != std::string_view::npos;
       glob.remove_prefix(star + 1)) {
    const size_t found = name.find(glob.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
  }
  return name.ends_with(glob);
}

// The length of `["..."]` or `[...]` at the start of `text`, or 0.
size_t BracketLength(std::string_view text) {
  bool quoted = false;
  for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    quoted = quoted != (text[at] == '"');
    if (text[at] == ']' && !quoted) return at + 1;
  }
  return 0;
}

}  // namespace

std::string Shorten(std::string_view text) {
  constexpr size_t kMax = 200;
  return text.size() <= kMax ? std::string(text) : Cat(Utf8Prefix(text, kMax), "...");
}

std::string PathText(std::span<const PathStep> path) {
  std::string out = "$";
  for (const auto& [kind, index, text] : path) {
    const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    if (kind == PathStep::kKey && !text.empty() && !absl::ascii_isdigit(text[0]) &&
        std::ranges::all_of(text, plain)) {
      out += Cat(".", Shorten(text));
    } else {
      out += Cat("[",
                 kind == PathStep::kIndex
                     ? Cat(index)
                     : (kind == PathStep::kKey ? JsonString(Shorten(text)) : Shorten(text)),
                 "]");
    }
  }
  return out;
}

absl::StatusOr<PathPattern> PathPattern::Parse(std::string_view text) {
  PathPattern pattern;
  pattern.anchored_ = text == "$" || text.starts_with("$.") || text.starts_with("$[");
  if (text.empty()) return Invalid("the path is empty");
  if (!pattern.anchored_) pattern.parts_.push_back({Part::kGlob, std::string(text)});
  for (std::string_view rest = pattern.anchored_ ? text.substr(1) : ""; !rest.empty();) {
    const size_t length =
        rest[0] == '[' ? BracketLength(rest) : std::min(rest.find_first_of(".[", 1), rest.size());
    const std::string_view inner =
        rest.substr(1, length < 2 ? 0 : length - (rest[0] == '[' ? 2 : 1));
    const absl::StatusOr<JsonDocument> json = JsonDocument::Parse(inner);
    const JsonType type = json.ok() ? json->root().type() : JsonType::kMissing;
    if (inner == "*") {
      pattern.parts_.push_back({Part::kAny});
    } else if (rest[0] == '.' && !inner.empty()) {
      pattern.parts_.push_back({Part::kGlob, std::string(inner)});
    } else if (rest[0] == '[' && (type == JsonType::kString || type == JsonType::kInt)) {
      pattern.parts_.push_back(
          {type == JsonType::kInt ? Part::kIndex : Part::kLiteral, json->root().String(inner)});
    } else {
      return Invalid("the path ", Shorten(text),
                     R"( is not like $.rows[*].price or $["unit price"][0])");
    }
    rest.remove_prefix(length);
  }
  return pattern;
}

bool PathPattern::Part::Matches(const PathStep& step) const {
  if (kind == kAny) return true;
  if (kind == kIndex)
    return step.kind == PathStep::kIndex ? Cat(step.index) == text
                                         : step.kind == PathStep::kOther && step.text == text;
  return step.kind == PathStep::kKey &&
         (kind == kGlob ? MatchesGlob(text, step.text) : text == step.text);
}

std::optional<std::string_view> PathPattern::LastStep() const {
  if (parts_.empty() || parts_.back().kind == Part::kAny) return std::nullopt;
  const Part& last = parts_.back();
  if (last.kind == Part::kGlob && last.text.find('*') != std::string::npos) return std::nullopt;
  return last.text;
}

bool PathPattern::Matches(std::span<const PathStep> path) const {
  if (!anchored_) return !path.empty() && parts_[0].Matches(path.back());
  return std::ranges::equal(parts_, path, &Part::Matches);
}

}  // namespace tercet
