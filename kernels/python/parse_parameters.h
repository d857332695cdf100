// The lists in signatures and calls: parameters, type parameters and arguments.

#ifndef TERCET_KERNELS_PYTHON_PARSE_PARAMETERS_H_
#define TERCET_KERNELS_PYTHON_PARSE_PARAMETERS_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

// Reads parameters, and then `closer`: `)` for a def, and `:` for a lambda.
TERCET_HD inline void LineParser::Parameters(TokenKind closer) {
  using enum TokenKind;
  const Mark mark = {nodes_.size(), token_[-1].end};
  const bool annotated = closer == kRPar;
  bool slash = false;
  bool star = false;
  bool defaults = false;
  while (!At(closer)) {
    if (Accept(kDoubleStar)) {
      Parameter(Field::kKwarg, annotated);
      if (Accept(kComma) && !At(closer)) Fail(FaultCode::kParameterOrder);
      break;
    }
    if (At(kSlash)) {
      if (slash || star || nodes_.size() == mark.node) Fail(FaultCode::kParameterOrder);
      slash = Accept(kSlash);
      nodes_.Relabel(mark.node, Field::kArgs, Field::kPosonlyargs);
    } else if (At(kStar)) {
      if (star) Fail(FaultCode::kParameterOrder);
      star = Accept(kStar);
      if (At(kName)) {
        Parameter(Field::kVararg, annotated);
      } else if (!At(kComma, kName)) {
        Fail(FaultCode::kBareStar, token_[-1].begin);
      }
    } else {
      const uint32_t begin = token_->begin;
      Parameter(star ? Field::kKwonlyargs : Field::kArgs, annotated);
      if (Accept(kEqual)) {
        ExpressionAs(star ? Field::kKwDefaults : Field::kDefaults);
        defaults = true;
      } else if (star) {
        Leaf(NodeKind::kAbsent, Field::kKwDefaults, token_[-1].end, token_[-1].end);
      } else if (defaults) {
        Fail(FaultCode::kDefaultOrder, begin);
      }
    }
    if (!Accept(kComma)) break;
  }
  Emit(NodeKind::kArguments, mark);
  As(Field::kArgs);
  Expect(closer);
}

TERCET_HD inline void LineParser::Parameter(Field field, bool annotated) {
  const Mark mark = Here();
  Identifier(Field::kArg);
  if (annotated && Accept(TokenKind::kColon)) {
    if (field == Field::kVararg) {
      StarExpression();
    } else {
      Expression();
    }
    As(Field::kAnnotation);
  }
  Emit(NodeKind::kArg, mark);
  As(field);
}

TERCET_HD inline void LineParser::TypeParameters() {
  using enum TokenKind;
  if (!Accept(kLSqb)) return;
  do {
    const Mark mark = Here();
    NodeKind kind = NodeKind::kTypeVar;
    if (Accept(kStar)) {
      kind = NodeKind::kTypeVarTuple;
    } else if (Accept(kDoubleStar)) {
      kind = NodeKind::kParamSpec;
    }
    Identifier(Field::kName);
    if (kind == NodeKind::kTypeVar && Accept(kColon)) ExpressionAs(Field::kBound);
    if (Accept(kEqual)) {
      if (kind == NodeKind::kTypeVarTuple) {
        StarExpression();
      } else {
        Expression();
      }
      As(Field::kDefaultValue);
    }
    Emit(kind, mark);
    As(Field::kTypeParams);
  } while (Accept(kComma) && !At(kRSqb));
  Expect(kRSqb);
}

// From `(` to `)`, of a call or of a class header.
TERCET_HD inline void LineParser::Arguments(Field positional) {
  using enum TokenKind;
  const Mark parenthesis = Here();
  const Token* element = ++token_;
  bool keywords = false;
  bool double_star = false;
  bool out_of_order = false;
  while (!At(kRPar)) {
    const Mark mark = Here();
    element = token_;
    if (At(kName, kEqual) || At(kDoubleStar)) {
      double_star = double_star || At(kDoubleStar);
      keywords = true;
      if (At(kName)) Identifier(Field::kArg);
      element = ++token_;
      ExpressionAs(Field::kValue);
      Emit(NodeKind::kKeyword, mark);
      As(Field::kKeywords);
    } else {
      if (At(kStar) && double_star) return Fail(FaultCode::kStarAfterDoubleStar);
      out_of_order = out_of_order || (keywords && !At(kStar));
      if (At(kStar)) {
        Starred(true);
      } else {
        NamedExpression();
      }
      if (AtComprehension() && positional == Field::kArgs) {
        As(Field::kElt);
        Comprehensions();
        if (mark.node != parenthesis.node || At(kComma))
          return Fail(FaultCode::kBareGenerator, mark.begin);
        Expect(kRPar);
        Emit(NodeKind::kGeneratorExp, parenthesis);
        return As(positional);
      }
      As(positional);
    }
    if (!Accept(kComma)) break;
  }
  // CPython reports this at the end of the list.
  if (out_of_order && At(kRPar)) return Fail(FaultCode::kPositionalAfterKeyword);
  CloseBracket(element, kRPar);
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_PARAMETERS_H_
