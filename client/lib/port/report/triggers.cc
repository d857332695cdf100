#include "client/lib/port/report/triggers.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

class TriggerRemover {
 public:
  explicit TriggerRemover(Trigger trigger) : trigger_(trigger) {}

  std::string Rewrite(const Json& json) {
    std::vector<std::string> parts;
    for (const Json* element : json.Elements()) parts.push_back(Rewrite(*element));
    if (json.type() == JsonType::kArray) return Cat("[", absl::StrJoin(parts, ","), "]");
    for (const auto& [key, value] : json.Members()) {
      const bool is_name = key == "$bytes" || key == "$class" || key == "$call";
      parts.push_back(
          Cat(JsonString(key), ":", is_name ? std::string(value->text()) : Rewrite(*value)));
    }
    if (json.type() == JsonType::kObject) return Cat("{", absl::StrJoin(parts, ","), "}");
    ++leaves_;
    const std::string other = json.type() == JsonType::kString ? OtherText(json.String())
                              : json.is_number()               ? OtherNumber(json)
                                                               : "";
    changed_ = changed_ || !other.empty();
    return other.empty() ? std::string(json.text()) : other;
  }

  bool changed() const { return changed_; }

 private:
  // These two give JSON, or "" for no change.
  std::string OtherNumber(const Json& json) const {
    const double number = json.Double(1);
    const bool is_float = json.type() == JsonType::kFloat;
    const auto if_so = [&](bool has_trigger, int other) {
      return has_trigger ? Cat(other, is_float ? ".25" : "") : "";
    };
    switch (trigger_) {
      case Trigger::kNotFinite: return if_so(is_float && !std::isfinite(number), leaves_);
      case Trigger::kLargeNumber: return if_so(std::abs(number) > 12, number < 0 ? -3 : 3);
      case Trigger::kNegative: return number < 0 ? std::string(json.text().substr(1)) : "";
      case Trigger::kFloatDigits: return is_float && number != 1.375 ? "1.375" : "";
      case Trigger::kFalsy: return if_so(number == 0, 1);
      case Trigger::kEqualValues: return if_so(true, leaves_);
      default: return "";
    }
  }

  std::string OtherText(const std::string& text) const {
    std::string other;
    int digits = 0;  // In a row.
    for (size_t at = 0; at < text.size();) {
      char32_t c = NextCodePoint(text, at);
      digits = c >= '0' && c <= '9' ? digits + 1 : 0;
      if (trigger_ == Trigger::kUnusualSpace && IsUnusualSpace(c)) c = ' ';
      if (trigger_ == Trigger::kNonAscii && c >= 0x80) c = 'a';
      if (trigger_ == Trigger::kNumberSyntax &&
          (c >= 0x80 || c == '+' || c == '_' || absl::ascii_isspace(c)))
        c = '1';
      if (trigger_ != Trigger::kLargeNumber || digits <= 4) AppendUtf8(c, other);
    }
    if (trigger_ == Trigger::kEqualValues) other.append(leaves_, 'a');
    if (trigger_ == Trigger::kFalsy && text.empty()) other = "a";
    return other == text ? "" : JsonString(other);
  }

  const Trigger trigger_;
  int leaves_ = 0;
  bool changed_ = false;
};

}  // namespace

bool IsUnusualSpace(char32_t c) {
  constexpr std::u32string_view kSpaces =
      U"\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u180e\u2028\u2029\u202f\u205f\u3000\ufeff";
  return (c >= 0x2000 && c <= 0x200B) || kSpaces.find(c) != std::u32string_view::npos;
}

std::string Without(Trigger trigger, std::string_view args) {
  constexpr size_t kMaxBytes = 10'000;
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(args);
  if (!document.ok() || (trigger == Trigger::kEqualValues && args.size() > kMaxBytes)) return "";
  TriggerRemover remover(trigger);
  std::string other = remover.Rewrite(document->root());
  return remover.changed() ? other : "";
}

}  // namespace tercet::port
