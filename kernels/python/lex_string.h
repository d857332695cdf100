// String literals, and the text between the fields of f-strings and t-strings.

#ifndef TERCET_KERNELS_PYTHON_LEX_STRING_H_
#define TERCET_KERNELS_PYTHON_LEX_STRING_H_

#include <cstdint>

#include "kernels/python/keywords.h"
#include "kernels/python/lexer.h"
#include "kernels/python/scan.h"

namespace tercet::python {

TERCET_HD constexpr bool IsTripleQuote(const char* p) { return p[1] == p[0] && p[2] == p[0]; }

// Whether an escape that begins with a backslash and `c` can be malformed.
TERCET_HD constexpr bool EscapeCanFail(char c) {
  return c == 'x' || c == 'u' || c == 'U' || c == 'N';
}

// [begin, quote) is a name directly before a quote. It is a string's prefix, or else a token of its
// own.
TERCET_HD inline const char* Lexer::PrefixedString(const char* begin, const char* quote) {
  constexpr int kR = 1, kB = 2, kU = 4, kF = 8, kT = 16;
  int seen = 0;
  for (const char* p = begin; p < quote; ++p) {
    const char c = Lower(*p);
    const int letter = (c == 'r' ? kR : 0) | (c == 'b' ? kB : 0) | (c == 'u' ? kU : 0) |
                       (c == 'f' ? kF : 0) | (c == 't' ? kT : 0);
    if (letter == 0 || (seen & letter) != 0) {
      return Emit(NameKind(begin, quote - begin, end_), begin, quote);
    }
    seen |= letter;
  }
  const uint8_t raw = (seen & kR) != 0 ? kRaw : 0;
  const int type = seen & ~kR;
  if (type == kF || type == kT) return StartFString(begin, quote, raw, type == kT);
  if (type == kB) return String(begin, quote, raw | kBytes | kNeedsHostCheck);
  if (type == 0 || seen == kU) return String(begin, quote, raw);
  return Fail(FaultCode::kBadPrefix, begin, Offset(quote));
}

TERCET_HD inline const char* Lexer::String(const char* begin, const char* quote, uint8_t flags) {
  const bool triple = IsTripleQuote(quote);
  if (triple) flags |= kTriple;
  const int quotes = triple ? 3 : 1;
  const char* p = quote + quotes;
  for (;;) {
    p = FindAny(p, end_, *quote, '\\', triple ? '\\' : '\n');
    if (*p == '\\') {
      if (EscapeCanFail(p[1])) flags |= kNeedsHostCheck;
      if (!triple && Offset(p) > give_up_) return Fail(FaultCode::kGaveUp, p);
      p += 2;
    } else if (*p != *quote) {
      break;
    } else if (!triple || IsTripleQuote(p)) {
      return Emit(TokenKind::kString, begin, p + quotes, flags);
    } else {
      ++p;
    }
  }
  if (string_count_ > 0) {
    // What seemed to open a string was meant to close the f-string around it.
    const OpenString& outer = strings_[string_count_ - 1];
    if (outer.quote == *quote && (outer.flags & kTriple) == (flags & kTriple)) {
      return Fail(FaultCode::kOpenField, begin);
    }
  }
  return Fail(triple ? FaultCode::kOpenTripleString : FaultCode::kOpenString, begin);
}

TERCET_HD inline const char* Lexer::StartFString(const char* begin, const char* quote,
                                                 uint8_t flags, bool is_template) {
  if (string_count_ == kMaxNestedStrings) return Fail(FaultCode::kStringsTooDeep, begin);
  const bool triple = IsTripleQuote(quote);
  if (triple) flags |= kTriple;
  strings_[string_count_++] = {Offset(begin), 0, 0, *quote, flags, is_template, false};
  return FStringText(Emit(is_template ? TokenKind::kTStringStart : TokenKind::kFStringStart, begin,
                          quote + (triple ? 3 : 1), flags));
}

// Reads literal text, up to the end of the string or the next brace of a field.
TERCET_HD inline const char* Lexer::FStringText(const char* p) {
  OpenString& string = strings_[string_count_ - 1];
  const bool triple = (string.flags & kTriple) != 0;
  bool at_field = false;
  while (!failed()) {
    if (*p == '{' && (at_field || p[1] != '{')) {
      if (++string.fields > kMaxNestedFields) return Fail(FaultCode::kFieldsTooDeep, p);
      string.in_spec = false;
      return p;
    }
    if (at_field) return string.fields == 0 ? Fail(FaultCode::kSingleBrace, p) : p;
    if (*p == string.quote && (!triple || IsTripleQuote(p))) {
      if (string.fields > 0) return Fail(FaultCode::kOpenField, p);
      --string_count_;
      return Emit(string.is_template ? TokenKind::kTStringEnd : TokenKind::kFStringEnd, p,
                  p + (triple ? 3 : 1));
    }
    p = FStringPiece(p, at_field);
  }
  return end_;
}

// Emits one piece of text, cut where CPython cuts. Sets `at_field` if it stops
// at a brace that is not text.
TERCET_HD inline const char* Lexer::FStringPiece(const char* begin, bool& at_field) {
  const OpenString& string = strings_[string_count_ - 1];
  const TokenKind kind = string.is_template ? TokenKind::kTStringMiddle : TokenKind::kFStringMiddle;
  const bool triple = (string.flags & kTriple) != 0;
  uint8_t flags = string.flags & kRaw;
  bool in_named_escape = false;
  for (const char* p = begin;; ++p) {
    if (p == end_ || (*p == '\n' && !triple)) {
      if (p != end_ && string.in_spec) return Fail(FaultCode::kNewlineInSpec, p);
      return Fail(triple ? FaultCode::kOpenTripleString : FaultCode::kOpenString,
                  text_ + string.begin);
    }
    if (*p == string.quote && (!triple || IsTripleQuote(p))) return Emit(kind, begin, p, flags);
    if (*p == '}' && in_named_escape) return Emit(kind, begin, p + 1, flags);
    if (*p == '{' || *p == '}') {
      const bool doubles = *p == '{' ? !string.in_spec : string.fields == 0;
      if (doubles && p[1] == *p) return Emit(kind, begin, p + 2, flags | kDoubledBrace);
      at_field = true;
      return Emit(kind, begin, p, flags);
    }
    if (*p == '\\' && p[1] != '{' && p[1] != '}') {
      if (!triple && Offset(p) > give_up_) return Fail(FaultCode::kGaveUp, p);
      if (EscapeCanFail(*++p)) flags |= kNeedsHostCheck;
      if ((flags & kRaw) == 0 && StartsWith(p, "N{")) {
        in_named_escape = true;
        ++p;
      }
    }
  }
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LEX_STRING_H_
