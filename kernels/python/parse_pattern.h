// The patterns of `case`.

#ifndef TERCET_KERNELS_PYTHON_PARSE_PATTERN_H_
#define TERCET_KERNELS_PYTHON_PARSE_PATTERN_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

// A case's whole pattern, which may be a sequence with no brackets.
TERCET_HD inline void LineParser::Patterns() {
  const Mark mark = Here();
  const bool star = MaybeStarPattern();
  if (At(TokenKind::kComma)) {
    while (Accept(TokenKind::kComma) && !At(TokenKind::kColon) && !At(TokenKind::kIf))
      MaybeStarPattern();
    Emit(NodeKind::kMatchSequence, mark);
  } else if (star) {
    Fail(FaultCode::kSyntax);
  }
  As(Field::kPattern);
}

// An element of a sequence. Returns whether it had a star.
TERCET_HD inline bool LineParser::MaybeStarPattern() {
  const Mark mark = Here();
  const bool star = Accept(TokenKind::kStar);
  if (star) {
    if (IsWord(*token_, "_")) {
      Expect(TokenKind::kName);
    } else {
      Identifier(Field::kName);
    }
    Emit(NodeKind::kMatchStar, mark);
  } else {
    Pattern();
  }
  As(Field::kPatterns);
  return star;
}

TERCET_HD inline void LineParser::Pattern() {
  const Nested nested(*this);
  const Mark mark = Here();
  ClosedPattern();
  if (At(TokenKind::kVBar)) {
    As(Field::kPatterns);
    for (; Accept(TokenKind::kVBar); As(Field::kPatterns)) ClosedPattern();
    Emit(NodeKind::kMatchOr, mark);
  }
  if (Accept(TokenKind::kAs)) {
    As(Field::kPattern);
    CaptureName(Field::kName);
    Emit(NodeKind::kMatchAs, mark);
  }
}

TERCET_HD inline void LineParser::ClosedPattern() {
  using enum TokenKind;
  const Mark mark = Here();
  if (At(kLPar) || At(kLSqb)) return SequencePattern();
  if (At(kLBrace)) return MappingPattern();
  if (At(kNone) || At(kTrue) || At(kFalse)) {
    Atom();
    nodes_.back().kind = NodeKind::kMatchSingleton;
    return;
  }
  if (IsWord(*token_, "_")) {
    ++token_;
    return Emit(NodeKind::kMatchAs, mark);
  }
  if (At(kName) && !At(kName, kDot) && !At(kName, kLPar)) {
    Identifier(Field::kName);
    return Emit(NodeKind::kMatchAs, mark);
  }
  if (At(kName)) {
    DottedValue();
    if (At(kLPar)) return ClassPattern(mark);
  } else {
    Literal();
  }
  As(Field::kValue);
  Emit(NodeKind::kMatchValue, mark);
}

// A sequence in brackets, or one pattern in parentheses.
TERCET_HD inline void LineParser::SequencePattern() {
  using enum TokenKind;
  const Mark mark = Here();
  const TokenKind closer = token_++->kind == kLPar ? kRPar : kRSqb;
  if (!At(closer)) {
    const bool star = MaybeStarPattern();
    if (closer == kRPar && !At(kComma)) return star ? Fail(FaultCode::kSyntax) : Expect(kRPar);
    while (Accept(kComma) && !At(closer)) MaybeStarPattern();
  }
  Expect(closer);
  Emit(NodeKind::kMatchSequence, mark);
}

TERCET_HD inline void LineParser::MappingPattern() {
  using enum TokenKind;
  const Mark mark = Here();
  ++token_;
  while (!At(kRBrace)) {
    if (Accept(kDoubleStar)) {
      CaptureName(Field::kRest);
      Accept(kComma);
      break;
    }
    if (At(kName, kDot)) {
      DottedValue();
    } else {
      Literal();
    }
    As(Field::kKeys);
    Expect(kColon);
    Pattern();
    As(Field::kPatterns);
    if (!Accept(kComma)) break;
  }
  Expect(kRBrace);
  Emit(NodeKind::kMatchMapping, mark);
}

TERCET_HD inline void LineParser::ClassPattern(Mark mark) {
  using enum TokenKind;
  As(Field::kCls);
  ++token_;
  bool keywords = false;
  while (!At(kRPar)) {
    // After positional patterns, CPython takes the `_` of `_=` for one more.
    const bool wildcard = !keywords && token_[-1].kind == kComma && IsWord(*token_, "_");
    if (At(kName, kEqual) && !wildcard) {
      keywords = true;
      Identifier(Field::kKwdAttrs);
      ++token_;
    } else if (keywords) {
      Fail(FaultCode::kPatternAfterKeyword);
    }
    Pattern();
    As(keywords ? Field::kKwdPatterns : Field::kPatterns);
    if (!Accept(kComma)) break;
  }
  Expect(kRPar);
  Emit(NodeKind::kMatchClass, mark);
}

TERCET_HD inline void LineParser::CaptureName(Field field) {
  if (IsWord(*token_, "_")) Fail(FaultCode::kSyntax);
  Identifier(field);
}

TERCET_HD inline void LineParser::DottedValue() {
  const Mark mark = Here();
  ++token_;
  Emit(NodeKind::kName, mark, Tag::kLoad);
  while (Accept(TokenKind::kDot)) {
    As(Field::kValue);
    Identifier(Field::kAttr);
    Emit(NodeKind::kAttribute, mark, Tag::kLoad);
  }
}

// A singleton, a string, or a signed or complex number.
TERCET_HD inline void LineParser::Literal() {
  using enum TokenKind;
  if (At(kString) || At(kFStringStart) || At(kTStringStart) || At(kNone) || At(kTrue) ||
      At(kFalse)) {
    return Atom();
  }
  const Mark mark = Here();
  const bool minus = Accept(kMinus);
  const bool sign = minus || Accept(kPlus);
  const Token& real = *token_;
  if (!At(kNumber)) Fail(FaultCode::kSyntax);
  Number();
  if (sign) {
    As(Field::kOperand);
    Emit(NodeKind::kUnaryOp, mark, minus ? Tag::kUSub : Tag::kUAdd);
  }
  if (!At(kPlus) && !At(kMinus)) return;
  if ((real.flags & kImaginary) != 0) return Fail(FaultCode::kBadComplex, real.begin);
  As(Field::kLeft);
  const Tag op = token_++->kind == kPlus ? Tag::kAdd : Tag::kSub;
  if ((token_->flags & kImaginary) == 0) return Fail(FaultCode::kBadComplex);
  Number();
  As(Field::kRight);
  Emit(NodeKind::kBinOp, mark, op);
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_PATTERN_H_
