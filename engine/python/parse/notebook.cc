#include "engine/python/parse/notebook.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "base/utf8.h"
#include "kernels/python/lex_file.h"
#include "re2/re2.h"

namespace tercet::python {
namespace {

bool IsOneOf(std::string_view word, std::string_view words) {
  return words.find(Cat(" ", word, " ")) != std::string_view::npos;
}

std::string_view WordAt(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, IsNamePart)};
}

// Whether the text before the first `=` leaves that `=` outside any string or comment.
bool IsTarget(std::string_view text) {
  return text.find('#') == std::string_view::npos && std::ranges::count(text, '"') % 2 == 0 &&
         std::ranges::count(text, '\'') % 2 == 0;
}

// The Python to put in place of the logical line that begins with `code`, if that is an IPython
// command.
std::optional<std::string> Translate(std::string_view code) {
  if (code.empty() || code[0] == '#') return std::nullopt;
  if (std::string_view("%!?,;/").find(code[0]) != std::string_view::npos) return "pass";
  if (code.ends_with('?') && code.find_first_of(" #") == std::string_view::npos) return "pass";
  // IPython also takes its commands without their %, where they cannot be Python.
  const std::string_view word = WordAt(code);
  constexpr std::string_view kCommands =
      " autoreload cat cd conda cp env load_ext ls mamba matplotlib mkdir mv pip rm run time "
      "timeit uv ";
  if (IsOneOf(word, kCommands) && code.size() > word.size() + 1 && code[word.size()] == ' ') {
    const std::string_view rest = code.substr(word.size() + 1);
    const std::string_view next = WordAt(rest);
    const bool path = std::string_view("-./~'\"").find(rest[0]) != std::string_view::npos &&
                      rest.size() > 1 && rest[1] != ' ' && rest[1] != '=';
    if (path || (!next.empty() && !IsOneOf(next, " and for if in is not or "))) return "pass";
  }
  const size_t equal = code.find('=');
  const size_t value = equal == std::string_view::npos ? std::string_view::npos
                                                       : code.find_first_not_of(' ', equal + 1);
  if (value != std::string_view::npos && (code[value] == '!' || code[value] == '%') &&
      IsTarget(code.substr(0, equal)))
    return Cat(code.substr(0, value), "None");
  return std::nullopt;
}

// `text` is decoded, and ends with a newline.
std::string WithoutMagics(const std::string& text) {
  std::string out;
  int depth = 0;
  for (size_t at = 0; at < text.size();) {
    size_t end = text.find('\n', at) + 1;
    const size_t code = text.find_first_not_of(" \t", at);
    const std::string_view line =
        ToStd(absl::StripTrailingAsciiWhitespace({text.data() + code, end - code}));
    if (const std::optional<std::string> python = depth == 0 ? Translate(line) : std::nullopt) {
      out.append(text, at, code - at).append(*python).push_back('\n');
      for (; text[end - 2] == '\\' && end < text.size(); end = text.find('\n', end) + 1)
        out.push_back('\n');
    } else {
      Token none;
      Lexer lexer(text.c_str(), static_cast<uint32_t>(text.size()), &none, 1);
      lexer.AllowOuterBrackets();
      lexer.AllowOverflow();
      const uint32_t next = lexer.ReadRow(static_cast<uint32_t>(at));
      depth = lexer.failed() ? 0 : std::max(0, depth + lexer.depth());
      end = lexer.failed() ? text.find('\n', std::max<size_t>(at, lexer.fault().offset)) + 1 : next;
      out.append(text, at, end - at);
    }
    at = end;
  }
  return out;
}

// IPython removes the first line's indentation from every line that has it.
std::string Dedent(std::string_view text, std::string_view indent) {
  std::string out;
  while (!text.empty()) {
    if (text.starts_with(indent)) text.remove_prefix(indent.size());
    const size_t end = text.find('\n') + 1;
    out.append(text.substr(0, end));
    text.remove_prefix(end);
  }
  return out;
}

// IPython takes the prompts off a pasted session, if one of its first two lines has one.
std::string WithoutPrompts(std::string text) {
  static const LazyRE2 kSession = {R"(\n*(.*\n)?(>>>[ \n]|In \[\d+\]: ))"};
  static const LazyRE2 kPythons = {R"((?m)^(>>>|\.\.\.)( |$))"};
  static const LazyRE2 kIPythons = {R"((?m)^(In \[\d+\]: | *\.{3,}: ?))"};
  re2::StringPiece rest = text;
  std::string prompt;
  if (RE2::Consume(&rest, *kSession, nullptr, &prompt))
    RE2::GlobalReplace(&text, prompt[0] == '>' ? *kPythons : *kIPythons, "");
  return text;
}

std::string CellCode(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return text;
  const std::string_view code = std::string_view(text).substr(first);
  // After any other cell magic, the cell is not Python.
  if (code.starts_with("%%") &&
      !IsOneOf(WordAt(code.substr(2)),
               " capture debug ipytest prun pypy python python3 time timeit "))
    return std::string(std::ranges::count(text, '\n'), '\n');
  const size_t line = text.rfind('\n', first) + 1;
  return WithoutMagics(WithoutPrompts(
      code[0] == '#' ? text : Dedent(text, std::string_view(text).substr(line, first - line))));
}

absl::StatusOr<std::string> CellText(const Json& cell, int number) {
  const Json& source = cell["source"];
  std::string text;
  for (const Json* line :
       source.type() == JsonType::kArray ? source.Elements() : std::vector{&source}) {
    if (line->type() != JsonType::kString)
      return Invalid("the source of cell ", number, " is not text");
    text += line->String();
  }
  return text;
}

absl::Status ReadNotebook(Source& source) {
  ASSIGN_OR_RETURN(const std::string text, DecodeText(std::move(source.text), "the JSON"));
  const std::string_view json = text;
  Source joined = {.recoded = true};
  // Jupyter makes an empty file for a new notebook.
  ASSIGN_OR_RETURN(const JsonDocument document,
                   JsonDocument::Parse(json.empty() ? R"({"cells": []})" : json));
  const Json& root = document.root();
  if (root["worksheets"].present())
    return Invalid("it has format 3; convert it with jupyter nbconvert --to notebook");
  if (root["cells"].type() != JsonType::kArray) return Invalid("it has no list of cells");
  const Json& metadata = root["metadata"];
  const std::string language = absl::AsciiStrToLower(metadata["language_info"]["name"].String(
      metadata["kernelspec"]["language"].String("python")));
  int number = 0;
  int line = 1;
  for (const Json* cell : root["cells"].Elements()) {
    ++number;
    if ((*cell)["cell_type"].type() != JsonType::kString)
      return Invalid("cell ", number, " has no cell_type");
    const std::string own = (*cell)["metadata"]["vscode"]["languageId"].String(language);
    if ((*cell)["cell_type"].String() != "code" || own.find("python") == std::string_view::npos)
      continue;
    Source part = {.cells = {{number, line}}};
    ASSIGN_OR_RETURN(part.text, CellText(*cell, number));
    if (part.text.empty()) continue;
    Decode(part);
    if (part.problem && !joined.problem)
      joined.problem = {static_cast<uint32_t>(joined.text.size()), part.problem->message};
    const std::string code = CellCode(part.text);
    joined.cells.push_back({number, line});
    joined.text += code;
    line += static_cast<int>(std::ranges::count(code, '\n'));
  }
  source = std::move(joined);
  return absl::OkStatus();
}

}  // namespace

absl::Status DecodeAs(Format format, Source& source) {
  if (format == Format::kNotebook)
    return Annotate(ReadNotebook(source), "source is not a notebook");
  Decode(source);
  if (format != Format::kIPython || source.problem) return absl::OkStatus();
  source.text = WithoutMagics(source.text);
  source.recoded = true;
  return absl::OkStatus();
}

}  // namespace tercet::python
