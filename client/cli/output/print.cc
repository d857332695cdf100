#include "client/cli/output/print.h"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output/progress.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// These make a terminal show text in another order.
bool IsBidirectionalControl(uint32_t code) {
  return code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

// Where JSON or a dump has such a control, it is within a string, and its escape means the same.
std::string WithEscapedControls(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size();) {
    const size_t start = i;
    const uint32_t code = NextCodePoint(text, i);
    if ((code >= 0x7F && code < 0xA0) || IsBidirectionalControl(code)) {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    } else {
      out.append(text.substr(start, i - start));
    }
  }
  return out;
}

std::string Visible(std::string_view given) {
  if (std::ranges::all_of(given, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(given);
  const std::string text = RepairUtf8(given);
  std::string out;
  for (size_t i = 0; i < text.size();) {
    const uint32_t code = NextCodePoint(text, i);
    if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      absl::StrAppendFormat(&out, "\\x%02x", code);
    } else {
      AppendUtf8(code, out);
    }
  }
  return WithEscapedControls(out);
}

}  // namespace

void PrintRaw(std::string_view line) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  const std::string escaped = is_terminal ? WithEscapedControls(RepairUtf8(line)) : "";
  if (is_terminal) line = escaped;
  EraseProgress();
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

void Print(std::string_view line) { PrintRaw(Visible(line)); }

size_t PrintedWidth(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const std::string visible = Visible(text);
  size_t width = 0;
  for (size_t i = 0; i < visible.size();)
    width += std::abs(wcwidth(static_cast<wchar_t>(NextCodePoint(visible, i))));
  uselocale(before);
  return width;
}

void PrintError(std::string_view message) {
  EraseProgress();
  std::fflush(stdout);
  std::fprintf(stderr, "tercet: %s\n", Visible(message).c_str());
}

std::string Places::Text() const {
  std::string text;
  for (const auto& [device, implementation] : places_) {
    text += Cat(text.empty() ? " on " : " and ", device, " (", EnumLabel(implementation), ")");
  }
  return text;
}

}  // namespace tercet::cli
