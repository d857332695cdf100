// Atoms: constants, and the displays and comprehensions in brackets.

#ifndef TERCET_KERNELS_PYTHON_PARSE_ATOM_H_
#define TERCET_KERNELS_PYTHON_PARSE_ATOM_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

// Any atom but a name. Like every expression rule, it adds a node even when it fails.
TERCET_HD inline void LineParser::Atom() {
  using enum TokenKind;
  const auto constant = [&](Tag tag) {
    Leaf(NodeKind::kConstant, Field::kNone, token_->begin, token_->end, tag);
    ++token_;
  };
  switch (token_->kind) {
    case kNumber: return Number();
    case kString:
    case kFStringStart:
    case kTStringStart: return Strings();
    case kNone: return constant(Tag::kNoneValue);
    case kTrue: return constant(Tag::kTrue);
    case kFalse: return constant(Tag::kFalse);
    case kEllipsis: return constant(Tag::kEllipsis);
    case kLPar: return Parenthesized();
    case kLSqb: return ListDisplay();
    case kLBrace: return BraceDisplay();
    default:
      Leaf(NodeKind::kAbsent, Field::kNone, token_->begin, token_->begin);
      Fail(FaultCode::kSyntax);
  }
}

TERCET_HD inline void LineParser::Number() {
  Tag tag = (token_->flags & kFloat) != 0 ? Tag::kFloat : Tag::kInt;
  if ((token_->flags & kImaginary) != 0) tag = Tag::kImaginary;
  Leaf(NodeKind::kConstant, Field::kNone, token_->begin, token_->end, tag);
  Expect(TokenKind::kNumber);
}

TERCET_HD inline void LineParser::Parenthesized() {
  using enum TokenKind;
  const Mark mark = Here();
  const Token* first = ++token_;
  if (Accept(kRPar)) return Emit(NodeKind::kTuple, mark, Tag::kLoad);
  if (At(kYield)) {
    Value();
    return Expect(kRPar);
  }
  const bool starred = At(kStar);
  if (starred) {
    Starred(true);
  } else {
    NamedExpression();
  }
  if (AtComprehension()) {
    As(Field::kElt);
    Comprehensions();
    Expect(kRPar);
    return Emit(NodeKind::kGeneratorExp, mark);
  }
  if (At(kComma)) {
    if (starred && !EndsAtBitOr(first)) return Fail(FaultCode::kSyntax, first->begin);
    MoreElements(first, kRPar);
    return Emit(NodeKind::kTuple, mark, Tag::kLoad);
  }
  if (starred && At(kRPar)) return Fail(FaultCode::kLoneStarred, first->begin);
  CloseBracket(first, kRPar);
}

TERCET_HD inline void LineParser::ListDisplay() {
  const Mark mark = Here();
  const Token* first = ++token_;
  if (!Accept(TokenKind::kRSqb)) {
    StarNamedExpression();
    if (AtComprehension()) {
      As(Field::kElt);
      Comprehensions();
      Expect(TokenKind::kRSqb);
      return Emit(NodeKind::kListComp, mark);
    }
    MoreElements(first, TokenKind::kRSqb);
  }
  Emit(NodeKind::kList, mark, Tag::kLoad);
}

TERCET_HD inline void LineParser::BraceDisplay() {
  using enum TokenKind;
  const Mark mark = Here();
  const Token* first = ++token_;
  if (Accept(kRBrace)) return Emit(NodeKind::kDict, mark);
  if (At(kDoubleStar)) return DictDisplay(mark, first);
  const bool may_be_key = !At(kStar) && !At(kName, kColonEqual);
  StarNamedExpression();
  if (may_be_key && At(kColon)) return DictDisplay(mark, first);
  if (AtComprehension()) {
    As(Field::kElt);
    Comprehensions();
    Expect(kRBrace);
    return Emit(NodeKind::kSetComp, mark);
  }
  MoreElements(first, kRBrace);
  Emit(NodeKind::kSet, mark);
}

// Parses a dict. The cursor is at `first` if that is `**`, and otherwise at the colon after the
// first key.
TERCET_HD inline void LineParser::DictDisplay(Mark mark, const Token* first) {
  using enum TokenKind;
  const bool unpacks = first->kind == kDoubleStar;
  if (unpacks) {
    Leaf(NodeKind::kAbsent, Field::kKeys, first->begin, first->end);
  } else {
    As(Field::kKeys);
  }
  const Token* element = ++token_;
  ExpressionAs(Field::kValues);
  if (AtComprehension() && !failed()) {
    if (unpacks) {
      // `{**a for ...}` has a key and no value, so the placeholder goes.
      for (uint32_t i = mark.node + 1; i < nodes_.size(); ++i) nodes_[i - 1] = nodes_[i];
      nodes_.Truncate(nodes_.size() - 1);
      As(Field::kKeys);
    }
    nodes_.Relabel(mark.node, Field::kKeys, Field::kKey);
    nodes_.Relabel(mark.node, Field::kValues, Field::kValue);
    Comprehensions();
    Expect(kRBrace);
    return Emit(NodeKind::kDictComp, mark);
  }
  if (unpacks && !EndsAtBitOr(first)) return Fail(FaultCode::kSyntax, first->begin);
  while (Accept(kComma) && !At(kRBrace)) {
    TERCET_CHECKPOINT();
    if (At(kDoubleStar)) {
      Leaf(NodeKind::kAbsent, Field::kKeys, token_->begin, token_->end);
      element = ++token_;
      Operators(kBitOrLevel);
    } else {
      element = token_;
      ExpressionAs(Field::kKeys);
      if (!At(kColon)) CloseBracket(element, kColon);
      Expect(kColon);
      element = token_;
      Expression();
    }
    As(Field::kValues);
  }
  CloseBracket(element, kRBrace);
  Emit(NodeKind::kDict, mark);
}

// The rest of a tuple, list or set, whose first element began at `first`.
TERCET_HD inline void LineParser::MoreElements(const Token* first, TokenKind closer) {
  const Token* element = first;
  As(Field::kElts);
  while (Accept(TokenKind::kComma) && !At(closer)) {
    TERCET_CHECKPOINT();
    element = token_;
    StarNamedExpression();
    As(Field::kElts);
  }
  CloseBracket(element, closer);
}

TERCET_HD inline void LineParser::Comprehensions() {
  while (AtComprehension()) {
    const Mark mark = Here();
    const Tag tag = Accept(TokenKind::kAsync) ? Tag::kAsync : Tag::kNone;
    ForClause();
    Operators(kOrLevel);
    As(Field::kIter);
    for (; Accept(TokenKind::kIf); As(Field::kIfs)) Operators(kOrLevel);
    Emit(NodeKind::kComprehension, mark, tag);
    As(Field::kGenerators);
  }
}

// Expects `closer`. If another expression follows instead, it blames the one that began at
// `element`, as CPython does.
TERCET_HD inline void LineParser::CloseBracket(const Token* element, TokenKind closer) {
  if (Accept(closer)) return;
  const bool name_then_string =
      element + 1 == token_ && element->kind == TokenKind::kName && At(TokenKind::kString);
  if (AtExpression() && !name_then_string) {
    Fail(FaultCode::kMissingComma, element->begin);
  } else {
    Fail(FaultCode::kSyntax);
  }
}

// Whether the operand just parsed after `star` has no operator looser than `|` outside brackets.
// This is checked afterwards, since only what follows the operand tells whether one is allowed.
TERCET_HD inline bool LineParser::EndsAtBitOr(const Token* star) {
  if (failed()) return true;
  const Node& operand = nodes_[nodes_.size() - (star->kind == TokenKind::kStar ? 2 : 1)];
  if (operand.begin != star[1].begin) return true;  // It is in parentheses.
  return operand.kind != NodeKind::kBoolOp && operand.kind != NodeKind::kCompare &&
         operand.kind != NodeKind::kIfExp && operand.kind != NodeKind::kLambda &&
         operand.tag != Tag::kNot;
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_ATOM_H_
