// Number literals.

#ifndef TERCET_KERNELS_PYTHON_LEX_NUMBER_H_
#define TERCET_KERNELS_PYTHON_LEX_NUMBER_H_

#include <cstdint>

#include "kernels/python/lexer.h"
#include "kernels/python/scan.h"

namespace tercet::python {

TERCET_HD constexpr bool IsRadixDigit(char c, int radix) {
  if (IsDigit(c)) return c - '0' < radix;
  return radix == 16 && Lower(c) >= 'a' && Lower(c) <= 'f';
}

// Skips digits, each of which may follow one underscore.
TERCET_HD inline const char* SkipDigits(const char* p, int radix) {
  while (IsRadixDigit(*p, radix) || (*p == '_' && IsRadixDigit(p[1], radix))) ++p;
  return p;
}

TERCET_HD inline const char* Lexer::Number(const char* p) {
  const char* const begin = p;
  if (*p == '0' && (Lower(p[1]) == 'x' || Lower(p[1]) == 'o' || Lower(p[1]) == 'b')) {
    return RadixNumber(p);
  }
  uint8_t flags = 0;
  p = SkipDigits(p, 10);
  if (*p == '.') {
    flags = kFloat;
    if (IsDigit(*++p)) p = SkipDigits(p, 10);
  }
  if (Lower(*p) == 'e') {
    const char* digits = p + (p[1] == '+' || p[1] == '-' ? 2 : 1);
    if (!IsDigit(*digits)) return EndNumber(begin, p, flags);  // Such as `1else`.
    flags = kFloat;
    p = SkipDigits(digits, 10);
  }
  if (Lower(*p) == 'j') return EndNumber(begin, p + 1, kImaginary);
  if (flags == 0 && *begin == '0') {
    for (const char* digit = begin; digit < p; ++digit) {
      if (*digit != '0' && *digit != '_') return Fail(FaultCode::kLeadingZeros, begin);
    }
  } else if (flags == 0 && p - begin > kMaxIntDigits) {
    flags = kNeedsHostCheck;
  }
  return EndNumber(begin, p, flags);
}

TERCET_HD inline const char* Lexer::RadixNumber(const char* begin) {
  const char letter = Lower(begin[1]);
  const char* end = SkipDigits(begin + 2, letter == 'x' ? 16 : (letter == 'o' ? 8 : 2));
  return end == begin + 2 ? Fail(FaultCode::kBadNumber, begin) : EndNumber(begin, end, 0);
}

// No name may touch a number, except the keywords that can follow one: `1if x else 2`.
TERCET_HD inline const char* Lexer::EndNumber(const char* begin, const char* p, uint8_t flags) {
  if (IsNamePart(*p) && !IsNonAscii(*p)) {
    const auto is = [&](const char* word, int length) {
      return StartsWith(p, word) && !IsNamePart(p[length]);
    };
    const bool keyword = StartsWith(p, "if") || StartsWith(p, "in") || StartsWith(p, "is") ||
                         is("and", 3) || is("else", 4) || is("for", 3) || is("or", 2) ||
                         is("not", 3);
    if (!keyword) return Fail(FaultCode::kBadNumber, begin);
  }
  return Emit(TokenKind::kNumber, begin, p, flags);
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LEX_NUMBER_H_
