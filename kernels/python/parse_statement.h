// Simple statements.

#ifndef TERCET_KERNELS_PYTHON_PARSE_STATEMENT_H_
#define TERCET_KERNELS_PYTHON_PARSE_STATEMENT_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

TERCET_HD constexpr Tag AugmentedOperator(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case kPlusEqual: return Tag::kAdd;
    case kMinEqual: return Tag::kSub;
    case kStarEqual: return Tag::kMult;
    case kAtEqual: return Tag::kMatMult;
    case kSlashEqual: return Tag::kDiv;
    case kPercentEqual: return Tag::kMod;
    case kAmperEqual: return Tag::kBitAnd;
    case kVBarEqual: return Tag::kBitOr;
    case kCircumflexEqual: return Tag::kBitXor;
    case kLeftShiftEqual: return Tag::kLShift;
    case kRightShiftEqual: return Tag::kRShift;
    case kDoubleStarEqual: return Tag::kPow;
    case kDoubleSlashEqual: return Tag::kFloorDiv;
    default: return Tag::kNone;
  }
}

TERCET_HD inline void LineParser::SimpleStatements() {
  do {
    SimpleStatement();
    As(Field::kBody);
    TERCET_CHECKPOINT();
  } while (Accept(TokenKind::kSemi) && !At(TokenKind::kNewline));
}

TERCET_HD inline void LineParser::SimpleStatement() {
  using enum TokenKind;
  const Mark mark = Here();
  if ((At(kName, kImport) || At(kName, kFrom)) && IsWord(*token_, "lazy")) {
    ++token_;
    return At(kImport) ? Import(mark, Tag::kLazy) : ImportFrom(mark, Tag::kLazy);
  }
  if (At(kName, kName) && IsWord(*token_, "type")) {
    Leaf(NodeKind::kName, Field::kName, token_[1].begin, token_[1].end, Tag::kStore);
    token_ += 2;
    TypeParameters();
    Expect(kEqual);
    ExpressionAs(Field::kValue);
    return Emit(NodeKind::kTypeAlias, mark);
  }
  const TokenKind keyword = token_->kind;
  switch (keyword) {
    case kImport: return Import(mark, Tag::kNone);
    case kFrom: return ImportFrom(mark, Tag::kNone);
    case kPass: ++token_; return Emit(NodeKind::kPass, mark);
    case kBreak: ++token_; return Emit(NodeKind::kBreak, mark);
    case kContinue: ++token_; return Emit(NodeKind::kContinue, mark);
    case kReturn:
      ++token_;
      if (AtExpression()) {
        StarExpressions();
        As(Field::kValue);
      }
      return Emit(NodeKind::kReturn, mark);
    case kRaise:
      ++token_;
      if (AtExpression()) {
        ExpressionAs(Field::kExc);
        if (Accept(kFrom)) ExpressionAs(Field::kCause);
      }
      return Emit(NodeKind::kRaise, mark);
    case kAssert:
      ++token_;
      ExpressionAs(Field::kTest);
      if (Accept(kComma)) ExpressionAs(Field::kMsg);
      return Emit(NodeKind::kAssert, mark);
    case kDel:
      ++token_;
      do {
        StarExpression();
        As(Field::kTargets);
        SetContext(nodes_.size() - 1, Tag::kDel);
      } while (Accept(kComma) && AtExpression());
      return Emit(NodeKind::kDelete, mark);
    case kGlobal:
    case kNonlocal:
      ++token_;
      do {
        Identifier(Field::kNames);
      } while (Accept(kComma));
      return Emit(keyword == kGlobal ? NodeKind::kGlobal : NodeKind::kNonlocal, mark);
    default: return ExpressionStatement();
  }
}

// An expression, or any of the assignments, which all begin like one.
TERCET_HD inline void LineParser::ExpressionStatement() {
  const Mark mark = Here();
  Value();
  if (At(TokenKind::kEqual)) {
    while (Accept(TokenKind::kEqual)) {
      As(Field::kTargets);
      SetContext(nodes_.size() - 1, Tag::kStore);
      Value();
    }
    As(Field::kValue);
    return Emit(NodeKind::kAssign, mark);
  }
  if (At(TokenKind::kColon)) return AnnotatedAssignment(mark);
  const Tag op = AugmentedOperator(token_->kind);
  if (op == Tag::kNone) {
    As(Field::kValue);
    return Emit(NodeKind::kExpr, mark);
  }
  Node& target = nodes_.back();
  if (!IsSingleTarget(target)) {
    return Fail(FaultCode::kBadTarget, target.begin, static_cast<uint32_t>(target.kind));
  }
  target.tag = Tag::kStore;
  As(Field::kTarget);
  ++token_;
  Value();
  As(Field::kValue);
  Emit(NodeKind::kAugAssign, mark, op);
}

TERCET_HD inline void LineParser::AnnotatedAssignment(Mark mark) {
  Node& target = nodes_.back();
  if (!IsSingleTarget(target) || StartsWithGroupedTarget(mark)) {
    return Fail(FaultCode::kBadAnnotationTarget, target.begin);
  }
  const bool simple = target.kind == NodeKind::kName && target.begin == mark.begin;
  target.tag = Tag::kStore;
  As(Field::kTarget);
  ++token_;
  ExpressionAs(Field::kAnnotation);
  if (Accept(TokenKind::kEqual)) {
    Value();
    As(Field::kValue);
  }
  Emit(NodeKind::kAnnAssign, mark, simple ? Tag::kSimple : Tag::kNone);
}

TERCET_HD inline void LineParser::Import(Mark mark, Tag lazy) {
  ++token_;
  do {
    Alias(true);
  } while (Accept(TokenKind::kComma));
  Emit(NodeKind::kImport, mark, lazy);
}

TERCET_HD inline void LineParser::ImportFrom(Mark mark, Tag lazy) {
  using enum TokenKind;
  ++token_;
  const bool future = At(kName, kImport) && IsWord(*token_, "__future__");
  const bool relative = At(kDot) || At(kEllipsis);
  if (relative) {
    const Mark dots = Here();
    while (At(kDot) || At(kEllipsis)) ++token_;
    Emit(NodeKind::kDots, dots);
    As(Field::kLevel);
  }
  if (!relative || !At(kImport)) DottedName(Field::kModule);
  Expect(kImport);
  if (At(kStar)) {
    const Mark star = Here();
    Leaf(NodeKind::kIdentifier, Field::kName, token_->begin, token_->end);
    ++token_;
    Emit(NodeKind::kAlias, star);
    As(Field::kNames);
  } else {
    const bool parenthesized = Accept(kLPar);
    do {
      if (future && IsWord(*token_, "barry_as_FLUFL")) barry_as_flufl_ = true;
      Alias(false);
    } while (Accept(kComma) && !(parenthesized && At(kRPar)));
    if (parenthesized) Expect(kRPar);
  }
  if (future && lazy == Tag::kLazy) Fail(FaultCode::kLazyFuture, mark.begin);
  Emit(NodeKind::kImportFrom, mark, lazy);
}

TERCET_HD inline void LineParser::Alias(bool dotted) {
  const Mark mark = Here();
  if (dotted) {
    DottedName(Field::kName);
  } else {
    Identifier(Field::kName);
  }
  if (Accept(TokenKind::kAs)) Identifier(Field::kAsname);
  Emit(NodeKind::kAlias, mark);
  As(Field::kNames);
}

TERCET_HD inline void LineParser::DottedName(Field field) {
  const Mark mark = Here();
  do {
    Expect(TokenKind::kName);
  } while (Accept(TokenKind::kDot));
  Emit(NodeKind::kIdentifier, mark);
  As(field);
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_STATEMENT_H_
