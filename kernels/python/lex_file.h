// The lexer's main loop: lines, indentation, names, brackets and operators.

#ifndef TERCET_KERNELS_PYTHON_LEX_FILE_H_
#define TERCET_KERNELS_PYTHON_LEX_FILE_H_

#include <cstdint>

#include "kernels/python/keywords.h"
#include "kernels/python/lex_number.h"
#include "kernels/python/lex_string.h"
#include "kernels/python/lexer.h"
#include "kernels/python/scan.h"

namespace tercet::python {

TERCET_HD inline LexResult Lexer::Run() {
  using enum TokenKind;
  Tokens(LineStart(text_));
  if (bracket_count_ > 0) Fail(FaultCode::kOpenBracket, text_ + innermost_bracket());
  for (int i = 0; i < indents_.depth() && !failed(); ++i) Emit(kDedent, end_, end_);
  const uint32_t stop =
      failed() && fault_.code != FaultCode::kOpenBracket ? fault_.offset : Offset(end_);
  *next_++ = {stop, stop, failed() ? kError : kEndMarker, 0, 0};
  return {static_cast<uint32_t>(next_ - tokens_),
          needs_host_check(),
          fault_,
          string_count_ > 0,
          bracket_count_ > 0,
          innermost_bracket()};
}

TERCET_HD inline uint32_t Lexer::ReadRow(uint32_t offset) {
  by_rows_ = true;
  const char* p = Tokens(text_ + offset);
  if (string_count_ > 0) Fail(FaultCode::kOpenBracket, text_ + innermost_bracket());
  return Offset(p);
}

// Reads tokens to the end of the text or, when reading by rows, to the end of the row.
TERCET_HD inline const char* Lexer::Tokens(const char* p) {
  using enum TokenKind;
  while (p < end_) {
    p += *p == ' ' ? 1 : 0;  // The usual single space, without a branch.
    if (IsNameStart(*p)) {
      p = Name(p);
      continue;
    }
    switch (*p) {
      case ' ':
      case '\t':
      case '\f': ++p; break;
      case '\n':
        TERCET_CHECKPOINT();
        if (by_rows_ && string_count_ == 0) return p + 1;
        if (Offset(p) > give_up_) return Fail(FaultCode::kGaveUp, p);
        p = bracket_count_ > 0 ? SkipSpaces(p + 1, end_) : LineStart(Emit(kNewline, p, p + 1));
        break;
      case '#': p = FindLineEnd(p, end_); break;
      case '\\': p = Continuation(p); break;
      case '"':
      case '\'': p = String(p, p, 0); break;
      case '(': p = Open(p, kLPar); break;
      case '[': p = Open(p, kLSqb); break;
      case '{': p = Open(p, kLBrace); break;
      case ')': p = Close(p, kRPar, '('); break;
      case ']': p = Close(p, kRSqb, '['); break;
      case '}': p = Close(p, kRBrace, '{'); break;
      case ',':
        TERCET_CHECKPOINT();
        p = Emit(kComma, p, p + 1);
        break;
      case '.':
        if (IsDigit(p[1])) {
          p = Number(p);
        } else {
          p = StartsWith(p, "...") ? Emit(kEllipsis, p, p + 3) : Emit(kDot, p, p + 1);
        }
        break;
      case ':':
        if (AtFieldLevel()) {
          strings_[string_count_ - 1].in_spec = true;
          p = FStringText(Emit(kColon, p, p + 1));
        } else {
          p = p[1] == '=' ? Emit(kColonEqual, p, p + 2) : Emit(kColon, p, p + 1);
        }
        break;
      default: TERCET_CHECKPOINT(); p = IsDigit(*p) ? Number(p) : Operator(p);
    }
  }
  return p;
}

TERCET_HD inline Margin Lexer::ReadMargin(uint32_t offset) {
  const char* line = text_ + offset;
  const char* p = SkipSpaces(line, end_);
  const auto spaces = static_cast<uint32_t>(p - line);
  Indent indent = {spaces, spaces};
  uint32_t before_backslash = 0;
  for (;; ++p) {
    if (*p == ' ') {
      indent = {indent.column + 1, indent.alt_column + 1};
    } else if (*p == '\t') {
      indent = {(indent.column / 8 + 1) * 8, indent.alt_column + 1};
    } else if (*p == '\f') {
      indent = {0, 0};
    } else if (*p == '\\') {
      // The first backslash that is indented at all fixes the indentation.
      if (before_backslash == 0) before_backslash = indent.column;
      line = Continuation(p);
      p = line - 1;
    } else {
      break;
    }
  }
  return {Offset(line), Offset(p),
          before_backslash != 0 ? Indent{before_backslash, before_backslash} : indent};
}

// Skips blank and comment lines, then opens or closes blocks for the next line.
TERCET_HD inline const char* Lexer::LineStart(const char* p) {
  while (p < end_) {
    const Margin margin = ReadMargin(Offset(p));
    p = text_ + margin.end;
    if (*p == '#' || *p == '\n') {
      p = (*p == '#' ? FindLineEnd(p, end_) : p) + 1;
      continue;
    }
    if (failed()) return end_;
    const int before = indents_.depth();
    if (const FaultCode code = indents_.MoveTo(margin.indent); code != FaultCode::kNone)
      return Fail(code, p);
    if (indents_.depth() > before) return Emit(TokenKind::kIndent, text_ + margin.begin, p);
    for (int i = indents_.depth(); i < before; ++i) p = Emit(TokenKind::kDedent, p, p);
    break;
  }
  return p;
}

TERCET_HD inline const char* Lexer::Continuation(const char* p) {
  if (p[1] != '\n') return Fail(FaultCode::kBadContinuation, p);
  if (Offset(p) > give_up_) return Fail(FaultCode::kGaveUp, p);
  if (p + 2 == end_ && bracket_count_ == 0) return Fail(FaultCode::kEndAfterContinuation, p);
  return p + 2;
}

TERCET_HD inline const char* Lexer::Name(const char* p) {
  const char* end = SkipAsciiName(p, end_);
  if (IsNonAscii(*end)) {
    while (IsNamePart(*end)) ++end;
    return Emit(TokenKind::kName, p, end, kNeedsHostCheck);
  }
  if (*end == '"' || *end == '\'') return PrefixedString(p, end);
  return Emit(NameKind(p, end - p, end_), p, end);
}

TERCET_HD inline const char* Lexer::Open(const char* p, TokenKind kind) {
  if (bracket_count_ == kMaxBrackets) return Fail(FaultCode::kBracketsTooDeep, p);
  brackets_[bracket_count_++] = Offset(p);
  if (string_count_ > 0) ++strings_[string_count_ - 1].braces;
  return Emit(kind, p, p + 1);
}

TERCET_HD inline const char* Lexer::Close(const char* p, TokenKind kind, char opener) {
  if (bracket_count_ == 0) {
    if (!allows_outer_brackets_) return Fail(FaultCode::kUnmatchedBracket, p);
    ++outer_brackets_closed_;
    return Emit(kind, p, p + 1);
  }
  const uint32_t opened = brackets_[--bracket_count_];
  if (text_[opened] != opener) return Fail(FaultCode::kWrongBracket, p, opened);
  p = Emit(kind, p, p + 1);
  if (string_count_ == 0) return p;
  const bool ends_field = AtFieldLevel();
  OpenString& string = strings_[string_count_ - 1];
  --string.braces;
  if (!ends_field) return p;
  --string.fields;
  string.in_spec = false;
  return FStringText(p);
}

TERCET_HD inline const char* Lexer::Operator(const char* p) {
  using enum TokenKind;
  // An operator of `length` characters that may be followed by `=`.
  const auto emit = [&](int length, TokenKind alone, TokenKind with_equal) {
    const bool equal = p[length] == '=';
    return Emit(equal ? with_equal : alone, p, p + length + (equal ? 1 : 0));
  };
  const bool twice = p[1] == p[0];
  switch (*p) {
    case '=': return emit(1, kEqual, kEqEqual);
    case '!': return emit(1, kExclamation, kNotEqual);
    case '+': return emit(1, kPlus, kPlusEqual);
    case '-': return p[1] == '>' ? Emit(kRArrow, p, p + 2) : emit(1, kMinus, kMinEqual);
    case '*': return twice ? emit(2, kDoubleStar, kDoubleStarEqual) : emit(1, kStar, kStarEqual);
    case '/':
      return twice ? emit(2, kDoubleSlash, kDoubleSlashEqual) : emit(1, kSlash, kSlashEqual);
    case '<':
      if (p[1] == '>') return Emit(kNotEqual, p, p + 2);
      return twice ? emit(2, kLeftShift, kLeftShiftEqual) : emit(1, kLess, kLessEqual);
    case '>':
      return twice ? emit(2, kRightShift, kRightShiftEqual) : emit(1, kGreater, kGreaterEqual);
    case '%': return emit(1, kPercent, kPercentEqual);
    case '&': return emit(1, kAmper, kAmperEqual);
    case '|': return emit(1, kVBar, kVBarEqual);
    case '^': return emit(1, kCircumflex, kCircumflexEqual);
    case '@': return emit(1, kAt, kAtEqual);
    case '~': return Emit(kTilde, p, p + 1);
    case ';': return Emit(kSemi, p, p + 1);
    case '$':
    case '?':
    case '`': return Emit(kOp, p, p + 1);
    default: return Fail(FaultCode::kBadCharacter, p);
  }
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LEX_FILE_H_
