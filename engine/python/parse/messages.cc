#include "engine/python/parse/messages.h"

#include <string>

#include "base/status.h"
#include "engine/python/parse/literals.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {
namespace {

std::string_view Expected(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case kName: return "a name";
    case kNumber: return "a number";
    case kLPar: return "'('";
    case kRPar: return "')'";
    case kRSqb: return "']'";
    case kRBrace: return "'}'";
    case kColon: return "':'";
    case kEqual: return "'='";
    case kIn: return "'in'";
    case kImport: return "'import'";
    default: return "the end of the string";
  }
}

std::string_view Expression(NodeKind kind) {
  using enum NodeKind;
  switch (kind) {
    case kCall: return "a function call";
    case kConstant:
    case kJoinedStr:
    case kTemplateStr:
    case kDict:
    case kSet: return "a literal";
    case kCompare: return "a comparison";
    case kStarred: return "a starred expression";
    case kTuple: return "a tuple";
    case kList: return "a list";
    case kListComp:
    case kSetComp:
    case kDictComp:
    case kGeneratorExp: return "a comprehension";
    default: return "this expression";
  }
}

std::string Message(const LineTable& lines, const Fault& fault) {
  const std::string_view text = lines.text();
  using enum FaultCode;
  const std::string_view here = text.substr(fault.offset, 1);
  const auto other_line = [&] { return lines.ShownLine(fault.detail); };
  switch (fault.code) {
    case kNone:
    case kArenaFull:
    case kGaveUp:
    case kSyntax: break;
    case kBadCharacter: return InvalidCharacterMessage(text, fault.offset);
    case kBadNumber: return "invalid number literal";
    case kLeadingZeros:
      return "leading zeros in decimal integer literals are not permitted; use an 0o prefix for "
             "octal";
    case kBadPrefix:
      return Cat("'", text.substr(fault.offset, fault.detail - fault.offset),
                 "' is not a valid string prefix");
    case kOpenString: return "unterminated string literal";
    case kOpenTripleString: return "unterminated triple-quoted string literal";
    case kOpenField: return "f-string: expected '}'";
    case kSingleBrace: return "f-string: a single '}' is not allowed";
    case kNewlineInSpec:
      return "f-string: a format specifier cannot hold a newline, except in triple quotes";
    case kFieldsTooDeep: return "f-string: expressions nested too deeply";
    case kStringsTooDeep: return "too many nested f-strings or t-strings";
    case kBracketsTooDeep: return "too many nested brackets";
    case kUnmatchedBracket: return Cat("unmatched '", here, "'");
    case kWrongBracket:
      return Cat("closing '", here, "' does not match the '", text.substr(fault.detail, 1),
                 "' on line ", other_line());
    case kOpenBracket: return Cat("'", here, "' was never closed");
    case kBadContinuation: return "unexpected character after a line continuation";
    case kEndAfterContinuation: return "the file ends after a line continuation";
    case kBadDedent: return "unindent does not match any outer indentation level";
    case kMixedTabs: return "inconsistent use of tabs and spaces in indentation";
    case kBlocksTooDeep: return "too many levels of indentation";
    case kExpected:
      if (static_cast<TokenKind>(fault.detail) == TokenKind::kColon && here == "=")
        return "expected ':'; to compare, write '=='";
      if (text.substr(0, fault.offset).ends_with("else ") &&
          text.substr(fault.offset).starts_with("if "))
        return "expected ':'; for 'else if', write 'elif'";
      return Cat("expected ", Expected(static_cast<TokenKind>(fault.detail)));
    case kMissingComma: return "invalid syntax; perhaps a comma is missing";
    case kMissingElse: return "expected 'else' after this 'if' expression";
    case kTooDeep: return "the expression is nested too deeply";
    case kBadTarget:
      return Cat("cannot assign to or delete ", Expression(static_cast<NodeKind>(fault.detail)),
                 " here");
    case kBadAnnotationTarget: return "illegal target for annotation";
    case kLoneStarred: return "cannot use a starred expression here";
    case kBareGenerator: return "a generator expression must be parenthesized";
    case kPositionalAfterKeyword: return "a positional argument follows a keyword argument";
    case kStarAfterDoubleStar: return "'*' unpacking follows '**' unpacking";
    case kDefaultOrder: return "a parameter without a default follows one with a default";
    case kBareStar: return "named parameters must follow a bare '*'";
    case kParameterOrder: return "parameters go in this order: names, '/', names, '*', names, '**'";
    case kMixedBytes: return "cannot mix bytes and string literals";
    case kMixedTemplate: return "cannot mix t-strings with other literals";
    case kBadConversion: return "f-string: expected 's', 'r' or 'a' right after '!'";
    case kBadComplex: return "a complex literal needs a real number, then an imaginary one";
    case kPatternAfterKeyword: return "a positional pattern follows a keyword pattern";
    case kBareExceptTuple: return "several exception types must be parenthesized when using 'as'";
    case kLazyFuture: return "a __future__ import cannot be lazy";
    case kNotEqualForm:
      return here == "<" ? "invalid syntax; use '!=' for '<>'"
                         : "with barry_as_FLUFL, use '<>' for '!='";
    case kUnexpectedIndent: return "unexpected indent";
    case kMissingBlock: return Cat("expected an indented block after line ", other_line());
    case kMissingHandler: return "expected an 'except' or 'finally' block";
    case kMixedExcept: return "cannot have both 'except' and 'except*' on the same 'try'";
    case kDanglingDecorator: return "expected a function or class after the decorator";
    case kStrayClause: return "this clause does not belong to the statement above it";
    case kMissingCase: return "expected 'case'";
  }
  return "invalid syntax";
}

}  // namespace

Problem Describe(const LineTable& lines, const Fault& fault) {
  return {fault.offset, Message(lines, fault)};
}

}  // namespace tercet::python
