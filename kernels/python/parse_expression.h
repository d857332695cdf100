// Expressions: tuples, conditionals, operators, calls and subscripts.

#ifndef TERCET_KERNELS_PYTHON_PARSE_EXPRESSION_H_
#define TERCET_KERNELS_PYTHON_PARSE_EXPRESSION_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

TERCET_HD inline bool LineParser::AtExpression() const {
  using enum TokenKind;
  switch (token_->kind) {
    case kName:
    case kNumber:
    case kString:
    case kFStringStart:
    case kTStringStart:
    case kLPar:
    case kLSqb:
    case kLBrace:
    case kPlus:
    case kMinus:
    case kTilde:
    case kStar:
    case kEllipsis:
    case kTrue:
    case kFalse:
    case kNone:
    case kNot:
    case kLambda:
    case kAwait: return true;
    default: return false;
  }
}

// What may stand right of `=`: a yield, or expressions.
TERCET_HD inline void LineParser::Value() {
  const Mark mark = Here();
  if (!Accept(TokenKind::kYield)) return StarExpressions();
  if (Accept(TokenKind::kFrom)) {
    ExpressionAs(Field::kValue);
    return Emit(NodeKind::kYieldFrom, mark);
  }
  if (AtExpression()) {
    StarExpressions();
    As(Field::kValue);
  }
  Emit(NodeKind::kYield, mark);
}

TERCET_HD inline void LineParser::StarExpressions() {
  const Mark mark = Here();
  StarExpression();
  if (!At(TokenKind::kComma)) return;
  As(Field::kElts);
  while (Accept(TokenKind::kComma) && AtExpression()) {
    TERCET_CHECKPOINT();
    StarExpression();
    As(Field::kElts);
  }
  Emit(NodeKind::kTuple, mark, Tag::kLoad);
}

TERCET_HD inline void LineParser::StarExpression() {
  if (At(TokenKind::kStar)) {
    Starred(false);
  } else {
    Expression();
  }
}

TERCET_HD inline void LineParser::StarNamedExpression() {
  if (At(TokenKind::kStar)) {
    Starred(false);
  } else {
    NamedExpression();
  }
}

// Calls, subscripts and generators take any expression after `*`; the rest stop at `|`.
TERCET_HD inline void LineParser::Starred(bool any_expression) {
  const Mark mark = Here();
  ++token_;
  if (any_expression) {
    Expression();
  } else {
    Operators(kBitOrLevel);
  }
  As(Field::kValue);
  Emit(NodeKind::kStarred, mark, Tag::kLoad);
}

TERCET_HD inline void LineParser::NamedExpression() {
  if (!At(TokenKind::kName, TokenKind::kColonEqual)) return Expression();
  const Mark mark = Here();
  Leaf(NodeKind::kName, Field::kTarget, token_->begin, token_->end, Tag::kStore);
  token_ += 2;
  ExpressionAs(Field::kValue);
  Emit(NodeKind::kNamedExpr, mark);
}

// Whether the expression here is only a name. Two in five are, so they get a fast path.
TERCET_INLINE bool LineParser::AtLoneName() const {
  using enum TokenKind;
  constexpr auto kBit = [](TokenKind kind) { return uint64_t{1} << static_cast<int>(kind); };
  constexpr uint64_t kEnders =
      kBit(kComma) | kBit(kRPar) | kBit(kRSqb) | kBit(kColon) | kBit(kEqual) | kBit(kNewline);
  if (!At(kName)) return false;
  const auto next = static_cast<unsigned>(token_[1].kind);
  return ((kEnders >> (next < 64 ? next : 0)) & 1) != 0;
}

TERCET_HD inline void LineParser::Expression() {
  if (AtLoneName()) {
    nodes_.Add(NodeKind::kName, nodes_.size(), token_->begin, token_->end, Tag::kLoad);
    ++token_;
    return;
  }
  if (At(TokenKind::kLambda)) return Lambda();
  const Mark mark = Here();
  Operators(kOrLevel);
  if (!Accept(TokenKind::kIf)) return;
  const Nested nested(*this);
  As(Field::kBody);
  Operators(kOrLevel);
  As(Field::kTest);
  if (!Accept(TokenKind::kElse)) {
    return At(TokenKind::kColon) ? Fail(FaultCode::kSyntax)
                                 : Fail(FaultCode::kMissingElse, mark.begin);
  }
  ExpressionAs(Field::kOrelse);
  Emit(NodeKind::kIfExp, mark);
}

TERCET_HD inline void LineParser::Lambda() {
  const Mark mark = Here();
  ++token_;
  const Nested nested(*this);
  Parameters(TokenKind::kColon);
  ExpressionAs(Field::kBody);
  Emit(NodeKind::kLambda, mark);
}

TERCET_HD constexpr LineParser::Infix LineParser::InfixOf(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case kOr: return {kOrLevel, Tag::kOr};
    case kAnd: return {kAndLevel, Tag::kAnd};
    case kEqEqual: return {kCompareLevel, Tag::kEq};
    case kNotEqual: return {kCompareLevel, Tag::kNotEq};
    case kLess: return {kCompareLevel, Tag::kLt};
    case kLessEqual: return {kCompareLevel, Tag::kLtE};
    case kGreater: return {kCompareLevel, Tag::kGt};
    case kGreaterEqual: return {kCompareLevel, Tag::kGtE};
    case kIn: return {kCompareLevel, Tag::kIn};
    case kIs: return {kCompareLevel, Tag::kIs};
    case kNot: return {kCompareLevel, Tag::kNotIn};
    case kVBar: return {kBitOrLevel, Tag::kBitOr};
    case kCircumflex: return {kBitXorLevel, Tag::kBitXor};
    case kAmper: return {kBitAndLevel, Tag::kBitAnd};
    case kLeftShift: return {kShiftLevel, Tag::kLShift};
    case kRightShift: return {kShiftLevel, Tag::kRShift};
    case kPlus: return {kSumLevel, Tag::kAdd};
    case kMinus: return {kSumLevel, Tag::kSub};
    case kStar: return {kTermLevel, Tag::kMult};
    case kSlash: return {kTermLevel, Tag::kDiv};
    case kDoubleSlash: return {kTermLevel, Tag::kFloorDiv};
    case kPercent: return {kTermLevel, Tag::kMod};
    case kAt: return {kTermLevel, Tag::kMatMult};
    case kDoubleStar: return {kPowerLevel, Tag::kPow};
    default: return {kNoLevel, Tag::kNone};
  }
}

TERCET_INLINE LineParser::Infix LineParser::PeekInfix() const {
  using enum TokenKind;
  struct Table {
    TERCET_HD constexpr Table() {
      for (int kind = 0; kind < 128; ++kind) infixes[kind] = InfixOf(static_cast<TokenKind>(kind));
    }
    Infix infixes[128] = {};
  };
  static constexpr Table kTable;
  const Infix infix = kTable.infixes[static_cast<int>(token_->kind)];
  if (infix.level != kCompareLevel) return infix;
  if (At(kIs, kNot)) return {kCompareLevel, Tag::kIsNot};
  return At(kNot) && !At(kNot, kIn) ? Infix{kNoLevel, Tag::kNone} : infix;
}

// An operand and the operators of level `lowest` or above, by precedence climbing.
TERCET_HD inline void LineParser::Operators(Level lowest) {
  using enum TokenKind;
  const Nested nested(*this);
  const Mark mark = Here();
  const auto unary = [&](Tag tag, Level operand) {
    ++token_;
    Operators(operand);
    As(Field::kOperand);
    Emit(NodeKind::kUnaryOp, mark, tag);
  };
  switch (token_->kind) {
    case kMinus: unary(Tag::kUSub, kUnaryLevel); break;
    case kPlus: unary(Tag::kUAdd, kUnaryLevel); break;
    case kTilde: unary(Tag::kInvert, kUnaryLevel); break;
    case kNot:
      if (lowest <= kNotLevel) {
        unary(Tag::kNot, kNotLevel);
      } else {
        Atom();
      }
      break;
    case kAwait:
      ++token_;
      Primary();
      As(Field::kValue);
      Emit(NodeKind::kAwait, mark);
      break;
    default: Primary();
  }
  for (Infix infix = PeekInfix(); infix.level >= lowest; infix = PeekInfix()) {
    const auto tighter = static_cast<Level>(infix.level + 1);
    if (infix.level == kCompareLevel) {
      Comparisons(mark);
    } else if (infix.level <= kAndLevel) {
      As(Field::kValues);
      for (const TokenKind word = token_->kind; Accept(word); As(Field::kValues))
        Operators(tighter);
      Emit(NodeKind::kBoolOp, mark, infix.tag);
    } else {
      As(Field::kLeft);
      ++token_;
      Operators(infix.level == kPowerLevel ? kUnaryLevel : tighter);
      As(Field::kRight);
      Emit(NodeKind::kBinOp, mark, infix.tag);
    }
  }
}

TERCET_HD inline void LineParser::Comparisons(Mark mark) {
  As(Field::kLeft);
  for (Infix infix = PeekInfix(); infix.level == kCompareLevel; infix = PeekInfix()) {
    if (infix.tag == Tag::kNotEq && (text_[token_->begin] == '<') != barry_as_flufl_) {
      return Fail(FaultCode::kNotEqualForm);
    }
    const Mark op = Here();
    token_ += infix.tag == Tag::kIsNot || infix.tag == Tag::kNotIn ? 2 : 1;
    Emit(NodeKind::kOperator, op, infix.tag);
    As(Field::kOps);
    Operators(kBitOrLevel);
    As(Field::kComparators);
  }
  Emit(NodeKind::kCompare, mark);
}

TERCET_HD inline void LineParser::Primary() {
  const Mark mark = Here();
  if (Accept(TokenKind::kName)) {
    Emit(NodeKind::kName, mark, Tag::kLoad);
  } else {
    Atom();
  }
  for (;;) {
    if (Accept(TokenKind::kDot)) {
      As(Field::kValue);
      Identifier(Field::kAttr);
      Emit(NodeKind::kAttribute, mark, Tag::kLoad);
    } else if (At(TokenKind::kLPar)) {
      As(Field::kFunc);
      Arguments(Field::kArgs);
      Emit(NodeKind::kCall, mark);
    } else if (Accept(TokenKind::kLSqb)) {
      As(Field::kValue);
      Slices();
      Emit(NodeKind::kSubscript, mark, Tag::kLoad);
    } else {
      return;
    }
  }
}

// All that follows a subscript's `[`.
TERCET_HD inline void LineParser::Slices() {
  const Mark mark = Here();
  const Token* element = token_;
  Slice();
  if (At(TokenKind::kComma) || element->kind == TokenKind::kStar) {
    As(Field::kElts);
    while (Accept(TokenKind::kComma) && !At(TokenKind::kRSqb)) {
      element = token_;
      Slice();
      As(Field::kElts);
    }
    Emit(NodeKind::kTuple, mark, Tag::kLoad);
  }
  As(Field::kSlice);
  CloseBracket(element, TokenKind::kRSqb);
}

TERCET_HD inline void LineParser::Slice() {
  if (At(TokenKind::kStar)) return Starred(true);
  if (At(TokenKind::kName, TokenKind::kColonEqual)) return NamedExpression();
  const Mark mark = Here();
  if (!At(TokenKind::kColon)) ExpressionAs(Field::kLower);
  if (!Accept(TokenKind::kColon)) return;
  if (AtExpression()) ExpressionAs(Field::kUpper);
  if (Accept(TokenKind::kColon) && AtExpression()) ExpressionAs(Field::kStep);
  Emit(NodeKind::kSlice, mark);
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_EXPRESSION_H_
