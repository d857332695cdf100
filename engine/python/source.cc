#include "engine/python/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/codecs.h"

namespace tercet::python {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Turns CRLF and CR into LF.
void UnifyNewlines(std::string& text) {
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool carriage = text[i] == '\r';
    if (carriage && text[i + 1] == '\n') continue;
    text[kept++] = carriage ? '\n' : text[i];
  }
  text.resize(kept);
}

// The encoding named in a comment, or "".
std::string_view CodingInComment(std::string_view comment) {
  for (size_t at = comment.find("coding"); at != kNone; at = comment.find("coding", at + 1)) {
    std::string_view rest = comment.substr(at + 6);
    if (!rest.starts_with(':') && !rest.starts_with('=')) continue;
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t", 1)));
    const auto* end = std::ranges::find_if_not(
        rest, [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; });
    if (end != rest.begin()) return {rest.begin(), end};
  }
  return "";
}

// A declaration stands on line 1, or on line 2 if line 1 holds no code.
std::string DeclaredEncoding(std::string_view text) {
  for (int number = 0; number < 2 && !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n') + 1);
    const size_t first = line.find_first_not_of(" \t\f");
    if (line[first] != '#' && line[first] != '\n') break;
    if (const std::string_view name = CodingInComment(line); !name.empty())
      return std::string(name);
    text.remove_prefix(line.size());
  }
  return "";
}

// CPython's tokenizer knows these two by itself, with any suffix: Emacs writes `utf-8-unix`.
std::string StandardName(const std::string& declared) {
  std::string name = absl::AsciiStrToLower(declared) + "-";
  std::ranges::replace(name, '_', '-');
  if (declared.empty() || name.starts_with("utf-8-")) return "utf-8";
  const bool latin = name.starts_with("latin-1-") || name.starts_with("iso-8859-1-") ||
                     name.starts_with("iso-latin-1-");
  return latin ? "iso-8859-1" : declared;
}

}  // namespace

std::optional<SyntaxError> Decode(Source& source) {
  std::string& text = source.text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return SyntaxError{1, 1, "the file is UTF-16, which Python cannot read; save it as UTF-8"};
  }
  if (text.find('\r') != kNone) {
    UnifyNewlines(text);
    source.recoded = true;
  }
  const bool bom = text.starts_with(kUtf8Bom);
  if (bom) text.erase(0, kUtf8Bom.size());
  if (!text.empty() && text.back() != '\n') text.push_back('\n');

  const std::string encoding = StandardName(DeclaredEncoding(text));
  source.recoded = source.recoded || bom || encoding != "utf-8";
  if (encoding != "utf-8") {
    if (bom) return SyntaxError{1, 1, Cat("the file has a UTF-8 BOM but declares ", encoding)};
    absl::StatusOr<std::string> decoded = DecodeBytes(text, encoding);
    if (!decoded.ok()) return SyntaxError{1, 1, std::string(decoded.status().message())};
    text = *std::move(decoded);
    UnifyNewlines(text);  // Only an exotic encoding can bring a CR back, or lose the newline.
    if (!text.ends_with('\n')) text.push_back('\n');
  }
  if (const size_t nul = text.find('\0'); nul != kNone) {
    return ErrorAt(text, nul, "source code cannot contain null bytes");
  }
  if (const size_t bad = FindInvalidUtf8(text); bad != kNone) {
    return ErrorAt(
        text, bad,
        absl::StrFormat("byte 0x%02x is not UTF-8, and the file declares no other encoding",
                        static_cast<uint8_t>(text[bad])));
  }
  return std::nullopt;
}

SyntaxError ErrorAt(std::string_view text, size_t offset, std::string message) {
  // The end of the file counts as the end of its last line.
  const std::string_view before = text.substr(0, std::min(offset, text.size() - 1));
  return {static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(CountCodePoints(before.substr(before.rfind('\n') + 1))) + 1,
          std::move(message)};
}

std::vector<uint32_t> LineOffsets(std::string_view text) {
  std::vector<uint32_t> offsets = {0};
  for (size_t at = text.find('\n'); at != kNone; at = text.find('\n', at + 1)) {
    offsets.push_back(static_cast<uint32_t>(at + 1));
  }
  return offsets;
}

}  // namespace tercet::python
