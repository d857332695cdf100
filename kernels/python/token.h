// Python tokens.

#ifndef TERCET_KERNELS_PYTHON_TOKEN_H_
#define TERCET_KERNELS_PYTHON_TOKEN_H_

#include <cstdint>

#include "kernels/host_device.h"

namespace tercet::python {

// Values up to kError are those of CPython 3.15's `token` module, and of
// tercet.v1.TokenKind less one. Keywords, which CPython calls NAME, follow.
// clang-format off
enum class TokenKind : uint8_t {
  kEndMarker, kName, kNumber, kString, kNewline, kIndent, kDedent,
  kLPar, kRPar, kLSqb, kRSqb, kColon, kComma, kSemi, kPlus, kMinus, kStar, kSlash, kVBar, kAmper,
  kLess, kGreater, kEqual, kDot, kPercent, kLBrace, kRBrace, kEqEqual, kNotEqual, kLessEqual,
  kGreaterEqual, kTilde, kCircumflex, kLeftShift, kRightShift, kDoubleStar, kPlusEqual, kMinEqual,
  kStarEqual, kSlashEqual, kPercentEqual, kAmperEqual, kVBarEqual, kCircumflexEqual,
  kLeftShiftEqual, kRightShiftEqual, kDoubleStarEqual, kDoubleSlash, kDoubleSlashEqual, kAt,
  kAtEqual, kRArrow, kEllipsis, kColonEqual, kExclamation,
  kOp,  // A printable character that is no operator, such as `$`.
  kFStringStart = 59, kFStringMiddle, kFStringEnd, kTStringStart, kTStringMiddle, kTStringEnd,
  kComment, kNl,  // Never made by the lexer: the host finds them between tokens.
  kError,
  kFalse, kNone, kTrue, kAnd, kAs, kAssert, kAsync, kAwait, kBreak, kClass, kContinue, kDef, kDel,
  kElif, kElse, kExcept, kFinally, kFor, kFrom, kGlobal, kIf, kImport, kIn, kIs, kLambda,
  kNonlocal, kNot, kOr, kPass, kRaise, kReturn, kTry, kWhile, kWith, kYield,
};
// clang-format on

TERCET_HD constexpr bool IsKeyword(TokenKind kind) { return kind > TokenKind::kError; }

// Bits of Token::flags.
enum TokenFlag : uint8_t {
  // Only the host can tell whether the token is valid: a non-ASCII name, a
  // string with escapes, a bytes literal, or a very long integer.
  kNeedsHostCheck = 1,
  kRaw = 2,
  kBytes = 4,
  kTriple = 8,
  kDoubledBrace = 16,  // An f-string piece that ends in `{{` or `}}`.
  kImaginary = 32,
  kFloat = 64,
};

// A range of bytes of the decoded source. Trivial, so that arenas need no clearing.
struct Token {
  uint32_t begin;
  uint32_t end;
  TokenKind kind;
  uint8_t flags;
  char letter;  // If a non-ASCII name normalises to one ASCII letter, the host stores it here.

  bool operator==(const Token&) const = default;
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_TOKEN_H_
