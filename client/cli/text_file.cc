#include "client/cli/text_file.h"

#include <algorithm>
#include <cstdint>

#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::cli {
namespace {

std::string FromUtf16(std::string_view bytes) {
  const int high = bytes[0] == '\xFE' ? 0 : 1;
  const auto unit = [&](size_t at) -> char32_t {
    return at + 1 < bytes.size() ? static_cast<uint8_t>(bytes[at + high]) << 8 |
                                       static_cast<uint8_t>(bytes[at + 1 - high])
                                 : 0xD800;
  };
  std::string text;
  for (size_t at = 2; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (const char32_t pair = JoinSurrogates(code, unit(at + 2)); pair != 0) {
      code = pair;
      at += 2;
    }
    AppendUtf8(code, text);  // Half a pair is refused later, as any text that is not UTF-8.
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> ReadInput(const std::string& path) {
  return ReadFile(path == "-" ? "/dev/stdin" : path);
}

absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& path) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = FromUtf16(bytes);
  if (bytes.starts_with(kUtf8Bom)) bytes.erase(0, kUtf8Bom.size());
  const size_t bad = std::min(FindInvalidUtf8(bytes), bytes.find('\0'));
  if (bad == std::string::npos) return bytes;
  return Invalid(path, ":", std::ranges::count(std::string_view(bytes).substr(0, bad), '\n') + 1,
                 ": this is not UTF-8 text; save the file as UTF-8");
}

std::vector<Line> SplitLines(std::string_view text) {
  std::vector<Line> lines;
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find(ending));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.find_first_not_of(" \t\r") != std::string_view::npos) lines.push_back({number, line});
  }
  return lines;
}

}  // namespace tercet::cli
