#include "engine/python/api/api_text.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

constexpr size_t kMaxSourceText = 4096;
constexpr size_t kMaxDocstring = 256 << 10;

std::string Shorten(std::string text, size_t limit) {
  return text.size() > limit ? Cat(Utf8Prefix(text, limit), "…") : std::move(text);
}

std::string ExpandTabs(std::string_view text) {
  std::string out;
  size_t column = 0;
  for (const char c : text) {
    const size_t count = c == '\t' ? 8 - column % 8 : 1;
    out.append(count, c == '\t' ? ' ' : c);
    column = c == '\n' || c == '\r' ? 0 : column + (IsContinuationByte(c) ? 0 : count);
  }
  return out;
}

}  // namespace

std::string SourceOf(const Syntax& syntax, const Node* node) {
  using enum TokenKind;
  std::string out;
  if (node == nullptr || node->kind == NodeKind::kAbsent || node->kind == NodeKind::kError)
    return out;
  if (node->origin == Origin::kFolded) {
    AppendRepr(syntax, *node, out);
    return out;
  }
  for (const Token* token = FindToken(syntax.tokens, node->begin);
       token->begin < node->end && out.size() <= kMaxSourceText; ++token) {
    if (!out.empty() && token->begin > token[-1].end) {
      const bool opens =
          token[-1].kind == kLPar || token[-1].kind == kLSqb || token[-1].kind == kLBrace;
      const bool closes = token->kind == kRPar || token->kind == kRSqb || token->kind == kRBrace;
      // Two adjacent braces would be an escape in an f-string.
      if ((!opens && !closes) || (token->kind == kLBrace && token[-1].kind == kLBrace))
        out.push_back(' ');
    }
    out.append(syntax.Spelling(*token).substr(0, kMaxSourceText + 4));
  }
  return Shorten(std::move(out), kMaxSourceText);
}

std::vector<std::string> SourcesOf(const Syntax& syntax, const Node& parent, Field field) {
  std::vector<std::string> sources;
  for (const Node* child : Children(parent, field)) {
    if (child->kind != NodeKind::kError) sources.push_back(SourceOf(syntax, child));
  }
  return sources;
}

std::string NameOf(const Syntax& syntax, const Node& parent, Field field) {
  const Node* name = Child(parent, field);
  return name == nullptr ? "" : Shorten(ValueOf(syntax, *name), kMaxSourceText);
}

std::optional<std::string> DocstringOf(const Syntax& syntax, const Node* statement) {
  if (statement == nullptr || !IsDocstring(*statement)) return std::nullopt;
  const std::string text = ExpandTabs(Shorten(ValueOf(syntax, statement[-1]), kMaxDocstring));
  std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  size_t margin = std::string_view::npos;
  for (size_t i = 1; i < lines.size(); ++i)
    margin = std::min(margin, lines[i].find_first_not_of(' '));
  lines[0].remove_prefix(std::min(lines[0].size(), lines[0].find_first_not_of(' ')));
  for (size_t i = 1; i < lines.size() && margin != std::string_view::npos; ++i)
    lines[i].remove_prefix(std::min(margin, lines[i].size()));
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  const auto first = std::ranges::find_if_not(lines, &absl::string_view::empty);
  return Shorten(RepairUtf8(absl::StrJoin(first, lines.end(), "\n")), kMaxDocstring);
}

std::optional<Signature> SignatureOf(const Syntax& syntax, const Node& function) {
  const Node& arguments = *Child(function, Field::kArgs);
  if (arguments.kind == NodeKind::kError) return std::nullopt;
  Signature signature = {{},
                         SourceOf(syntax, Child(function, Field::kReturns)),
                         SourcesOf(syntax, function, Field::kTypeParams)};
  // In source order, each default follows its parameter.
  for (const Node* child : Children(arguments)) {
    if (child->kind != NodeKind::kArg) {
      signature.parameters.back().default_value = SourceOf(syntax, child);
      continue;
    }
    Parameter::Kind kind = Parameter::kPositionalOrKeyword;
    if (child->field == Field::kPosonlyargs) kind = Parameter::kPositionalOnly;
    if (child->field == Field::kVararg) kind = Parameter::kVarPositional;
    if (child->field == Field::kKwonlyargs) kind = Parameter::kKeywordOnly;
    if (child->field == Field::kKwarg) kind = Parameter::kVarKeyword;
    signature.parameters.push_back({kind, NameOf(syntax, *child, Field::kArg),
                                    SourceOf(syntax, Child(*child, Field::kAnnotation)), ""});
  }
  return signature;
}

}  // namespace tercet::python
