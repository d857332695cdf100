#include "engine/python/parse/python2.h"

#include <algorithm>

#include "base/status.h"

namespace tercet::python {
namespace {

using enum TokenKind;

std::string_view InLiteral(std::string_view rest, const Fault& fault) {
  if (fault.code == FaultCode::kLeadingZeros) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    return digits.find_first_of("89") == std::string_view::npos
               ? "an octal literal needs the prefix 0o"
               : "";
  }
  if (fault.code == FaultCode::kBadNumber) {
    const char suffix = rest[rest.find_first_not_of("0123456789abcdefABCDEFxX")];
    return suffix == 'L' || suffix == 'l' ? "integers have no suffix L" : "";
  }
  const bool ur = fault.code == FaultCode::kBadPrefix && fault.detail == fault.offset + 2 &&
                  (rest[0] | 0x20) == 'u' && (rest[1] | 0x20) == 'r';
  return ur ? "strings have no prefix ur" : "";
}

std::string_view InStatement(std::string_view text, std::span<const Token> line,
                             const Fault& fault) {
  if (text[fault.offset] == '`' || (line.back().kind == kOp && text[line.back().begin] == '`'))
    return "write repr(x) for backticks";
  if (fault.code == FaultCode::kNotEqualForm && text[fault.offset] == '<') return "write != for <>";
  if (line.size() < 2) return "";
  const TokenKind at = line.back().kind;
  const Token& before = line[line.size() - 2];
  const bool operand = at == kName || at == kString || at == kNumber || at == kLBrace ||
                       at == kNone || at == kTrue || at == kFalse;
  const bool first = line.size() == 2 || line[line.size() - 3].kind == kColon ||
                     line[line.size() - 3].kind == kSemi;
  const std::string_view word = text.substr(before.begin, before.end - before.begin);
  if (operand && first && word == "print") return "print is a function, so write print(...)";
  if (operand && first && word == "exec") return "exec is a function, so write exec(...)";
  if (at == kComma && fault.code == FaultCode::kSyntax &&
      std::ranges::count(line, kRaise, &Token::kind) > 0)
    return "write raise Error(argument), with no comma";
  const bool parameter = before.kind == kLambda ||
                         (line[0].kind == kDef && (before.kind == kLPar || before.kind == kComma));
  return at == kLPar && parameter ? "a parameter cannot be a tuple" : "";
}

}  // namespace

std::optional<std::string> Python2Message(std::string_view text, std::span<const Token> line,
                                          const Fault& fault) {
  if (fault.offset >= text.size()) return std::nullopt;
  std::string_view what = InLiteral(text.substr(fault.offset), fault);
  if (what.empty()) what = InStatement(text, line, fault);
  return what.empty() ? std::nullopt : std::optional(Cat("Python 2 syntax: ", what));
}

}  // namespace tercet::python
