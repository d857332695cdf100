#include "client/lib/port/scaffold/rust_names.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

// `words` has a space before and after each word.
bool IsAmong(const std::string& word, std::string_view words) {
  return words.find(Cat(" ", word, " ")) != std::string_view::npos;
}

}  // namespace

bool IsIdentifier(std::string_view name) {
  for (size_t at = 0; at < name.size();) {
    const UProperty wanted = at == 0 ? UCHAR_XID_START : UCHAR_XID_CONTINUE;
    const auto code = static_cast<UChar32>(NextCodePoint(name, at));
    if (code != '_' && !u_hasBinaryProperty(code, wanted)) return false;
  }
  return !name.empty();
}

std::string Identifier(std::string name, const std::vector<std::string>& beside) {
  constexpr std::string_view kKeywords =
      " abstract become box const crate do dyn enum extern false final fn gen impl let loop macro "
      "match mod move mut override priv pub ref"
      " self Self static struct super trait true type typeof unsafe unsized use virtual where _ as "
      "async await break continue else for if in"
      " return try while yield ";
  if (!IsAmong(name, kKeywords)) return name;
  do {
    name += '_';
  } while (std::ranges::count(beside, name) > 0);
  return name;
}

std::string MethodName(const std::string& name) {
  if (name.ends_with('=')) return Cat("set_", name.substr(0, name.size() - 1), "__");
  // Two underscores, since Python's own way around a taken name is one.
  return IsAmong(name, " new observe ") || Identifier(name) != name ? name + "__" : name;
}

std::string ClassName(const std::string& name) {
  return IsAmong(name, " BigInt Box Bytes Dict Option Result Set String Value Vec ")
             ? Cat("Py", name)
             : Identifier(absl::StrReplaceAll(name, {{".", "_"}}));
}

std::string RustString(std::string_view text) {
  return Cat("\"", absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

}  // namespace tercet::port
