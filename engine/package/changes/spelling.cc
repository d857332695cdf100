#include "engine/package/changes/spelling.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "engine/python/flow/reader.h"

namespace tercet::package {
namespace {

constexpr int kMaxTypeDepth = 50;

// Splits a PlainSpelling at each `mark` that is outside brackets and strings.
std::vector<std::string_view> SplitAt(char mark, std::string_view text) {
  std::vector<std::string_view> parts;
  size_t begin = 0;
  bool quoted = false;
  for (size_t i = 0, depth = 0; i < text.size(); ++i) {
    quoted = quoted != (text[i] == '\'');
    if (quoted) continue;
    depth += text[i] == '[' || text[i] == '(' ? 1 : 0;
    depth -= (text[i] == ']' || text[i] == ')') && depth > 0 ? 1 : 0;
    if (text[i] != mark || depth > 0) continue;
    parts.push_back(text.substr(begin, i - begin));
    begin = i + 1;
  }
  parts.push_back(text.substr(begin));
  return parts;
}

std::string Respell(std::string_view text, int depth);

void AddAlternatives(std::string_view text, int depth, std::set<std::string>& all) {
  for (std::string_view part : SplitAt('|', text)) {
    const size_t bracket = part.find('[');
    if (part.size() < 2 || part == "..." || depth > kMaxTypeDepth) {
      all.emplace(part);
    } else if (part[0] == '\'' || part[0] == '(') {
      AddAlternatives(PlainSpelling(part.substr(1, part.size() - 2)), depth + 1, all);
    } else {
      std::string name(python::flow::LastPart(part.substr(0, bracket)));
      if (python::flow::IsAmong(name, " List Dict Set FrozenSet Tuple Type Deque DefaultDict "))
        absl::AsciiStrToLower(&name);
      if (name == "Text") name = "str";
      if (name == "Optional") all.emplace("None");
      std::vector<std::string> arguments;
      for (const std::string_view inner :
           bracket == std::string_view::npos
               ? std::vector<std::string_view>()
               : SplitAt(',', part.substr(bracket + 1, part.size() - bracket - 2))) {
        if (name == "Optional" || name == "Union") {
          AddAlternatives(inner, depth + 1, all);
        } else if (name == "Literal") {
          all.insert(Cat("Literal[", inner, "]"));
        } else {
          arguments.push_back(Respell(inner, depth + 1));
        }
      }
      if (bracket == std::string_view::npos) all.insert(name);
      if (!arguments.empty()) all.insert(Cat(name, "[", absl::StrJoin(arguments, ","), "]"));
    }
  }
}

std::string Respell(std::string_view text, int depth) {
  std::set<std::string> all;
  AddAlternatives(text, depth, all);
  return absl::StrJoin(all, "|");
}

}  // namespace

std::string PlainSpelling(std::string_view expression) {
  std::string plain;
  char quote = 0;
  for (size_t i = 0; i < expression.size(); ++i) {
    const char c = expression[i];
    if (quote != 0 && c != quote) {
      plain += c == '\'' ? '"' : c;
      if (c == '\\' && i + 1 < expression.size()) plain += expression[++i];
    } else if (c == '"' || c == '\'') {
      quote = quote == 0 ? c : '\0';
      plain += '\'';
    } else if (c != ' ') {
      if ((c == ']' || c == '}' || c == ')') && plain.ends_with(',')) plain.pop_back();
      plain += c;
    }
  }
  return plain;
}

std::string TypeSpelling(std::string_view annotation) {
  return Respell(PlainSpelling(annotation), 0);
}

}  // namespace tercet::package
