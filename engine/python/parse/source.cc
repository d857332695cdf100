#include "engine/python/parse/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/codecs.h"

namespace tercet::python {
namespace {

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
  for (size_t at = comment.find("coding"); at != std::string_view::npos;
       at = comment.find("coding", at + 1)) {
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

// CPython's tokenizer itself knows utf-8 and latin-1, with any suffix: Emacs writes `utf-8-unix`.
std::string StandardName(const std::string& declared) {
  std::string name = absl::AsciiStrToLower(declared) + "-";
  std::ranges::replace(name, '_', '-');
  if (declared.empty() || name.starts_with("utf-8-")) return "utf-8";
  const bool latin = name.starts_with("latin-1-") || name.starts_with("iso-8859-1-") ||
                     name.starts_with("iso-latin-1-");
  return latin ? "iso-8859-1" : declared;
}

// Converts from the declared encoding, if it can.
void Recode(Source& source, const std::string& encoding, bool bom) {
  if (bom) {
    source.problem = {0, Cat("the file has a UTF-8 BOM but declares ", Utf8Prefix(encoding, 100))};
  } else if (absl::StatusOr<std::string> decoded = DecodeBytes(source.text, encoding);
             !decoded.ok()) {
    source.problem = {0, std::string(decoded.status().message())};
  } else {
    source.text = *std::move(decoded);
    // Only an exotic encoding can bring a CR back, or lose the newline.
    UnifyNewlines(source.text);
    if (!source.text.ends_with('\n')) source.text.push_back('\n');
  }
}

// Puts U+FFFD for each NUL, and for each byte that is not UTF-8.
void Repair(Source& source) {
  const std::string_view text = source.text;
  const size_t nul = text.find('\0');
  const size_t bad = nul != std::string_view::npos ? nul : FindInvalidUtf8(text);
  if (bad == std::string_view::npos) return;
  if (!source.problem) {
    source.problem = {
        static_cast<uint32_t>(RepairUtf8(text.substr(0, bad)).size()),
        nul != std::string_view::npos
            ? "source code cannot contain null bytes"
            : absl::StrFormat("byte 0x%02x is not UTF-8, and the file declares no other encoding",
                              static_cast<uint8_t>(text[bad]))};
  }
  std::ranges::replace(source.text, '\0', '\xFF');
  source.text = RepairUtf8(source.text);
  source.recoded = true;
}

}  // namespace

void Decode(Source& source) {
  std::string& text = source.text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    source = {"\n", true,
              Problem{0, "the file is UTF-16, which Python cannot read; save it as UTF-8"}};
    return;
  }
  if (text.find('\r') != std::string_view::npos) {
    UnifyNewlines(text);
    source.recoded = true;
  }
  const bool bom = text.starts_with(kUtf8Bom);
  if (bom) text.erase(0, kUtf8Bom.size());
  if (!text.empty() && text.back() != '\n') text.push_back('\n');

  // A notebook's text is Unicode already.
  const std::string encoding = StandardName(source.cells.empty() ? DeclaredEncoding(text) : "");
  source.recoded = source.recoded || bom || encoding != "utf-8";
  if (encoding != "utf-8") Recode(source, encoding, bom);
  Repair(source);
}

}  // namespace tercet::python
