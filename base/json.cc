#include "base/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "base/number_text.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

std::optional<char32_t> ReadHex4(std::string_view text, size_t at) {
  uint32_t code = 0;
  if (at + 4 > text.size()) return std::nullopt;
  const char* begin = text.data() + at;
  if (std::from_chars(begin, begin + 4, code, 16).ptr != begin + 4) return std::nullopt;
  return code;
}

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapeValues = "\"\\/\b\f\n\r\t";

}  // namespace

class JsonReader {
 public:
  JsonReader(std::string_view text, std::vector<Json>& values) : text_(text), values_(values) {}

  absl::Status Read() {
    if (text_.size() > std::numeric_limits<uint32_t>::max()) return Invalid("JSON is over 4 GiB");
    if (const size_t bad = FindInvalidUtf8(text_); bad != std::string_view::npos) {
      at_ = bad;
      Fail("the text is not UTF-8");
    } else if (Value(0) && (SkipSpace(), at_ < text_.size())) {
      Fail("more text follows the value");
    }
    if (problem_ == nullptr) return absl::OkStatus();
    const std::string_view before = text_.substr(0, at_);
    const auto lines = std::ranges::count(before, '\n');
    return Invalid("invalid JSON at ", lines > 0 ? Cat("line ", lines + 1, ", ") : "", "column ",
                   CountCodePoints(before.substr(before.rfind('\n') + 1)) + 1, ": ", problem_);
  }

 private:
  static constexpr size_t kManyValues = 1 << 20;

  // Moving so many values to a larger array would take time and memory between two checkpoints.
  [[gnu::noinline]] void ReserveForRest() {
    size_t most = values_.size() + 1;
    for (const char c : text_.substr(at_))
      most += (c == ',') | (c == ':') | (c == '[') | (c == '{');
    values_.reserve(most);
    Checkpoint();
  }

  char Peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool Accept(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }
  bool Accept(char c) {
    const bool found = Peek() == c;
    at_ += found ? 1 : 0;
    return found;
  }
  void SkipSpace() {
    while (Peek() == ' ' || Peek() == '\n' || Peek() == '\t' || Peek() == '\r') ++at_;
  }
  bool Fail(const char* problem) {
    problem_ = problem;
    return false;
  }

  bool Value(int depth) {
    Checkpoint();
    SkipSpace();
    const size_t index = values_.size();
    const size_t begin = at_;
    if (index == kManyValues) [[unlikely]]
      ReserveForRest();
    values_.emplace_back();
    JsonType type = JsonType::kFloat;
    if (Peek() == '[' || Peek() == '{') {
      if (depth == kMaxJsonDepth) return Fail("values nest more than 1000 deep");
      type = Peek() == '[' ? JsonType::kArray : JsonType::kObject;
      if (!Container(type == JsonType::kObject, depth)) return false;
    } else if (Peek() == '"') {
      type = JsonType::kString;
      if (!String()) return false;
    } else if (absl::ascii_isdigit(Peek())) {
      if (!Number(type)) return false;
    } else if (Accept("true") || Accept("false")) {
      type = JsonType::kBool;
    } else if (Accept("null")) {
      type = JsonType::kNull;
    } else if (!Accept("NaN") && !Accept("Infinity") && !Accept("-Infinity") && !Number(type)) {
      return false;
    }
    values_[index].type_ = type;
    values_[index].size_ = static_cast<uint32_t>(values_.size() - index);
    values_[index].text_ = text_.substr(begin, at_ - begin);
    return true;
  }

  bool Container(bool object, int depth) {
    const char closer = object ? '}' : ']';
    ++at_;
    SkipSpace();
    if (Accept(closer)) return true;
    do {
      if (object) {
        SkipSpace();
        if (Peek() != '"') return Fail("expected a key in double quotes");
        if (!Value(depth)) return false;
        SkipSpace();
        if (!Accept(':')) return Fail("expected ':'");
      }
      if (!Value(depth + 1)) return false;
      SkipSpace();
    } while (Accept(','));
    return Accept(closer) || Fail(object ? "expected ',' or '}'" : "expected ',' or ']'");
  }

  bool String() {
    for (++at_; Peek() != '"'; ++at_) {
      if (at_ >= text_.size()) return Fail("a string is not closed");
      if (static_cast<uint8_t>(Peek()) < 0x20)
        return Fail("a string holds a raw control character");
      if (Peek() != '\\') continue;
      ++at_;
      const bool known = Peek() == 'u' ? ReadHex4(text_, at_ + 1).has_value()
                                       : kEscapeLetters.find(Peek()) != std::string_view::npos;
      if (!known) return Fail("invalid escape");
    }
    ++at_;
    return true;
  }

  bool Digits() {
    size_t end = at_;
    // A float has about 17 digits, so test eight at once.
    for (uint64_t word = 0; end + sizeof(word) <= text_.size(); end += sizeof(word)) {
      constexpr uint64_t kOnes = 0x0101010101010101;
      std::memcpy(&word, &text_[end], sizeof(word));
      if ((((word - '0' * kOnes) | (word + (0x7F - '9') * kOnes)) & 0x80 * kOnes) != 0) break;
    }
    while (end < text_.size() && absl::ascii_isdigit(text_[end])) ++end;
    return std::exchange(at_, end) < end;
  }

  bool Number(JsonType& type) {
    Accept('-');
    if (!Accept('0') && !Digits()) return Fail("expected a value");
    const size_t integer_end = at_;
    if (Accept('.') && !Digits()) return Fail("expected a digit");
    if (Accept('e') || Accept('E')) {
      if (!Accept('+')) Accept('-');
      if (!Digits()) return Fail("expected a digit");
    }
    type = at_ == integer_end ? JsonType::kInt : JsonType::kFloat;
    return true;
  }

  std::string_view text_;
  std::vector<Json>& values_;
  size_t at_ = 0;
  const char* problem_ = nullptr;
};

absl::StatusOr<JsonDocument> JsonDocument::Parse(std::string_view text) {
  JsonDocument document;
  document.values_.reserve(std::min<size_t>(text.size() / 2 + 1, 40));
  RETURN_IF_ERROR(JsonReader(text, document.values_).Read());
  return document;
}

const char* TypeName(JsonType type) {
  constexpr const char* kNames[] = {"nothing", "null",     "a bool",   "an integer",
                                    "a float", "a string", "an array", "an object"};
  return kNames[static_cast<int>(type)];
}

double Json::Double(double otherwise) const { return is_number() ? ParseDouble(text_) : otherwise; }

std::optional<int64_t> Json::Int() const {
  int64_t value = 0;
  if (type_ != JsonType::kInt ||
      std::from_chars(text_.data(), text_.data() + text_.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

std::string Json::String(std::string_view otherwise) const {
  if (type_ != JsonType::kString) return std::string(otherwise);
  std::string_view rest = text_.substr(1, text_.size() - 2);
  std::string out;
  for (size_t slash = rest.find('\\'); slash != std::string_view::npos; slash = rest.find('\\')) {
    out.append(rest.substr(0, slash));
    const char letter = rest[slash + 1];
    rest.remove_prefix(slash + 2);
    if (letter != 'u') {
      out.push_back(kEscapeValues[kEscapeLetters.find(letter)]);
      continue;
    }
    char32_t code = ReadHex4(rest, 0).value_or(0);
    rest.remove_prefix(4);
    const char32_t low = rest.starts_with("\\u") ? ReadHex4(rest, 2).value_or(0) : 0;
    if (const char32_t pair = JoinSurrogates(code, low); pair != 0) {
      code = pair;
      rest.remove_prefix(6);
    }
    AppendUtf8(code, out);
  }
  return out.append(rest);
}

std::vector<const Json*> Json::Elements() const {
  std::vector<const Json*> elements;
  if (type_ != JsonType::kArray) return elements;
  for (const Json* next = this + 1; next < this + size_; next += next->size_)
    elements.push_back(next);
  return elements;
}

std::vector<Json::Member> Json::Members() const {
  std::vector<Member> members;
  if (type_ != JsonType::kObject) return members;
  for (const Json* key = this + 1; key < this + size_; key += 1 + key[1].size_) {
    members.push_back({key->String(), key + 1});
  }
  return members;
}

const Json* Json::Sole(std::string_view key) const {
  const bool one_member = type_ == JsonType::kObject && size_ > 1 && this[2].next() == next();
  return one_member && first()->String() == key ? this + 2 : nullptr;
}

const Json& Json::operator[](std::string_view key) const {
  static constexpr Json kMissing;
  const Json* found = &kMissing;
  for (const Member& member : Members()) {
    if (member.key == key) found = member.value;
  }
  return *found;
}

}  // namespace tercet
