#include "client/cli/output/print.h"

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
  return out;
}

}  // namespace

void PrintRaw(std::string_view line) {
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

void Places::Add(const v1::Execution& execution) {
  places_.emplace(execution.device(), execution.implementation());
}

std::string Places::Text() const {
  std::string text;
  for (const auto& [device, implementation] : places_) {
    text += Cat(text.empty() ? " on " : " and ", device, " (", EnumLabel(implementation), ")");
  }
  return text;
}

}  // namespace tercet::cli
