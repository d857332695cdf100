// A logical line, and the headers of compound statements.

#ifndef TERCET_KERNELS_PYTHON_PARSE_HEADER_H_
#define TERCET_KERNELS_PYTHON_PARSE_HEADER_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

TERCET_HD inline Line LineParser::Parse(const Token* first, LineContext context) {
  token_ = first;
  fault_ = {};
  barry_as_flufl_ = context.barry_as_flufl;
  const LineKind kind = Header(context.under_match);
  bool opens_block = false;
  if (kind == LineKind::kSimple) {
    SimpleStatements();
  } else if (kind != LineKind::kDecorator) {
    Expect(TokenKind::kColon);
    opens_block = At(TokenKind::kNewline);
    if (!opens_block && kind != LineKind::kMatch) SimpleStatements();
  }
  const uint32_t end = token_[-1].end;
  if (!Accept(TokenKind::kNewline)) Fail(FaultCode::kSyntax);
  return {kind,
          opens_block,
          barry_as_flufl_,
          end,
          fault_.code == FaultCode::kNone ? token_ : fault_token_,
          fault_};
}

// Reads a compound statement's header up to its colon. For a simple statement it reads nothing.
TERCET_HD inline LineKind LineParser::Header(bool under_match) {
  using enum TokenKind;
  const auto test = [&](LineKind kind, Field field) {
    ++token_;
    NamedExpression();
    As(field);
    return kind;
  };
  if (under_match) {
    if (IsWord(*token_, "case")) {
      Expect(kName);
    } else {
      Fail(FaultCode::kMissingCase);
    }
    Patterns();
    return At(kIf) ? test(LineKind::kCase, Field::kGuard) : LineKind::kCase;
  }
  const bool async = Accept(kAsync);
  if (async && !At(kDef) && !At(kFor) && !At(kWith)) Fail(FaultCode::kSyntax);
  switch (token_->kind) {
    case kAt: return test(LineKind::kDecorator, Field::kDecoratorList);
    case kIf: return test(LineKind::kIf, Field::kTest);
    case kElif: return test(LineKind::kElif, Field::kTest);
    case kWhile: return test(LineKind::kWhile, Field::kTest);
    case kElse: ++token_; return LineKind::kElse;
    case kTry: ++token_; return LineKind::kTry;
    case kFinally: ++token_; return LineKind::kFinally;
    case kExcept: return ExceptHeader();
    case kClass: ClassHeader(); return LineKind::kClass;
    case kDef: FunctionHeader(); return async ? LineKind::kAsyncDef : LineKind::kDef;
    case kWith: WithItems(); return async ? LineKind::kAsyncWith : LineKind::kWith;
    case kFor:
      ForClause();
      StarExpressions();
      As(Field::kIter);
      return async ? LineKind::kAsyncFor : LineKind::kFor;
    default:
      if (!AtMatchHeader()) return LineKind::kSimple;
      MatchSubject();
      return LineKind::kMatch;
  }
}

// `match` is a keyword if the line ends in a colon, as no simple statement does.
TERCET_HD inline bool LineParser::AtMatchHeader() const {
  if (!IsWord(*token_, "match")) return false;
  const Token* last = token_;
  while (last[1].kind != TokenKind::kNewline && last[1].kind != TokenKind::kError) ++last;
  return last->kind == TokenKind::kColon;
}

TERCET_HD inline void LineParser::MatchSubject() {
  const Token* first = ++token_;
  const Mark mark = Here();
  StarNamedExpression();
  if (At(TokenKind::kComma)) {
    As(Field::kElts);
    for (; Accept(TokenKind::kComma) && AtExpression(); As(Field::kElts)) StarNamedExpression();
    Emit(NodeKind::kTuple, mark, Tag::kLoad);
  } else if (first->kind == TokenKind::kStar) {
    Fail(FaultCode::kLoneStarred, mark.begin);
  }
  As(Field::kSubject);
}

TERCET_HD inline void LineParser::FunctionHeader() {
  ++token_;
  Identifier(Field::kName);
  TypeParameters();
  Expect(TokenKind::kLPar);
  Parameters(TokenKind::kRPar);
  if (Accept(TokenKind::kRArrow)) ExpressionAs(Field::kReturns);
}

TERCET_HD inline void LineParser::ClassHeader() {
  ++token_;
  Identifier(Field::kName);
  TypeParameters();
  if (At(TokenKind::kLPar)) Arguments(Field::kBases);
}

// `for TARGETS in`, of a statement or a comprehension.
TERCET_HD inline void LineParser::ForClause() {
  ++token_;
  const Mark mark = Here();
  Target();
  if (At(TokenKind::kComma)) {
    As(Field::kElts);
    for (; Accept(TokenKind::kComma) && AtExpression(); As(Field::kElts)) Target();
    Emit(NodeKind::kTuple, mark, Tag::kStore);
  }
  As(Field::kTarget);
  Expect(TokenKind::kIn);
}

TERCET_HD inline void LineParser::WithItems() {
  ++token_;
  if (At(TokenKind::kLPar) && ParenthesizedWithItems()) return;
  do {
    WithItem();
  } while (Accept(TokenKind::kComma));
}

// The grammar's only backtracking: `with (a, b):` has two items, but `with (a, b) as c:` has one.
// Returns false, having read nothing, if the bracket begins an expression.
TERCET_HD inline bool LineParser::ParenthesizedWithItems() {
  const Token* const bracket = token_++;
  const uint32_t first = nodes_.size();
  bool has_as = false;
  do {
    has_as = has_as || (!failed() && nodes_.size() > first &&
                        nodes_[nodes_.size() - 2].field == Field::kOptionalVars);
    WithItem();
  } while (Accept(TokenKind::kComma) && !At(TokenKind::kRPar));
  if (has_as || nodes_.full() || At(TokenKind::kRPar, TokenKind::kColon)) {
    Expect(TokenKind::kRPar);
    return true;
  }
  fault_ = {};
  token_ = bracket;
  nodes_.Truncate(first);
  return false;
}

TERCET_HD inline void LineParser::WithItem() {
  const Mark mark = Here();
  ExpressionAs(Field::kContextExpr);
  if (Accept(TokenKind::kAs)) {
    Target();
    As(Field::kOptionalVars);
  }
  Emit(NodeKind::kWithItem, mark);
  As(Field::kItems);
}

TERCET_HD inline LineKind LineParser::ExceptHeader() {
  using enum TokenKind;
  ++token_;
  if (At(kColon)) return LineKind::kExcept;
  const LineKind kind = Accept(kStar) ? LineKind::kExceptStar : LineKind::kExcept;
  const Mark mark = Here();
  Expression();
  if (At(kComma)) {
    As(Field::kElts);
    while (Accept(kComma) && AtExpression()) ExpressionAs(Field::kElts);
    Emit(NodeKind::kTuple, mark, Tag::kLoad);
    if (At(kAs)) Fail(FaultCode::kBareExceptTuple, mark.begin);
  }
  As(Field::kType);
  if (Accept(kAs)) Identifier(Field::kName);
  return kind;
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_HEADER_H_
