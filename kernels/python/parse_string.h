// Adjacent string literals, f-strings and t-strings. A constant here is only a
// range of tokens; the host decodes its value.

#ifndef TERCET_KERNELS_PYTHON_PARSE_STRING_H_
#define TERCET_KERNELS_PYTHON_PARSE_STRING_H_

#include <cstdint>

#include "kernels/python/line_parser.h"

namespace tercet::python {

// Whether the part [begin, end) of a literal yields any character. Only an escaped newline yields
// none.
TERCET_HD inline bool HasText(const char* begin, const char* end, uint8_t flags) {
  if ((flags & kRaw) == 0) {
    while (begin < end && StartsWith(begin, "\\\n")) begin += 2;
  }
  return begin < end;
}

TERCET_HD inline void LineParser::Strings() {
  using enum TokenKind;
  const Mark mark = Here();
  const bool is_template = At(kTStringStart);
  const uint8_t bytes = token_->flags & kBytes;
  bool joined = false;
  TextRun run;
  while (At(kString) || At(kFStringStart) || At(kTStringStart)) {
    if (At(kTStringStart) != is_template) {
      Fail(FaultCode::kMixedTemplate, token_[-1].begin);
    } else if ((token_->flags & kBytes) != bytes) {
      Fail(FaultCode::kMixedBytes);
    } else if (At(kString)) {
      const char* quote = text_ + token_->begin;
      if (!run.open) run = {true, false, *quote == 'u' ? Tag::kUStr : Tag::kStr, token_->begin, 0};
      while (*quote != '"' && *quote != '\'') ++quote;
      const int quotes = (token_->flags & kTriple) != 0 ? 3 : 1;
      run.has_text =
          run.has_text || HasText(quote + quotes, text_ + token_->end - quotes, token_->flags);
      run.end = token_++->end;
    } else {
      joined = true;
      ++token_;
      StringParts(run, is_template);
      Expect(is_template ? kTStringEnd : kFStringEnd);
    }
  }
  if (!joined) return Emit(NodeKind::kConstant, mark, bytes != 0 ? Tag::kBytes : run.tag);
  FlushText(run);
  Emit(is_template ? NodeKind::kTemplateStr : NodeKind::kJoinedStr, mark);
}

// Reads pieces of text and fields. Returns how many pieces were not empty.
TERCET_HD inline int LineParser::StringParts(TextRun& run, bool is_template) {
  for (int pieces = 0;;) {
    if (At(TokenKind::kLBrace)) {
      ReplacementField(run, is_template);
    } else if (At(TokenKind::kFStringMiddle) || At(TokenKind::kTStringMiddle)) {
      const Token& piece = *token_++;
      if (!HasText(text_ + piece.begin, text_ + piece.end, piece.flags)) continue;
      run = {true, true, run.tag, run.open ? run.begin : piece.begin, piece.end};
      ++pieces;
    } else {
      return pieces;
    }
  }
}

TERCET_HD inline void LineParser::ReplacementField(TextRun& run, bool is_template) {
  using enum TokenKind;
  const Token* const brace = token_++;
  // The text of `{x=}` joins the constant before it, which precedes the field
  // in the tree. So find the `=` first: it ends the field's top level.
  const Token* stop = token_;
  for (int depth = 0; stop->kind != kError; ++stop) {
    const TokenKind kind = stop->kind;
    if (depth == 0 && (kind == kRBrace || kind == kColon || kind == kExclamation)) break;
    if (kind == kLPar || kind == kLSqb || kind == kLBrace) ++depth;
    if (kind == kRPar || kind == kRSqb || kind == kRBrace) --depth;
  }
  const bool debug = stop[-1].kind == kEqual;
  const bool verbatim = debug && !run.open;
  if (debug) run = {true, true, run.tag, run.open ? run.begin : brace->end, stop->begin};
  FlushText(run);
  if (verbatim) nodes_.back().origin = Origin::kVerbatim;

  const Mark mark = {nodes_.size(), brace->begin};
  Value();
  As(Field::kValue);
  if (is_template) Leaf(NodeKind::kText, Field::kStr, brace->end, token_->begin);
  if (debug) Expect(kEqual);
  Tag conversion = Conversion();
  if (At(kColon)) {
    FormatSpec();
  } else if (debug && conversion == Tag::kNone) {
    conversion = Tag::kConvertRepr;
  }
  CloseBracket(brace + 1, kRBrace);
  Emit(is_template ? NodeKind::kInterpolation : NodeKind::kFormattedValue, mark, conversion);
  As(Field::kValues);
}

TERCET_HD inline Tag LineParser::Conversion() {
  if (!Accept(TokenKind::kExclamation)) return Tag::kNone;
  Tag tag = Tag::kNone;
  if (At(TokenKind::kName)) {
    const char letter = token_->end - token_->begin == 1 ? text_[token_->begin] : token_->letter;
    if (letter == 's') tag = Tag::kConvertStr;
    if (letter == 'r') tag = Tag::kConvertRepr;
    if (letter == 'a') tag = Tag::kConvertAscii;
  }
  if (tag == Tag::kNone || token_->begin != token_[-1].end) Fail(FaultCode::kBadConversion);
  Accept(TokenKind::kName);
  return tag;
}

TERCET_HD inline void LineParser::FormatSpec() {
  const Mark mark = Here();
  ++token_;
  TextRun run;
  const int pieces = StringParts(run, false);
  if (pieces > 1 && nodes_.size() == mark.node) {
    // CPython joins several pieces with no field among them into a bare constant.
    Emit(NodeKind::kConstant, mark, Tag::kStr);
  } else {
    FlushText(run);
    Emit(NodeKind::kJoinedStr, mark);
  }
  As(Field::kFormatSpec);
}

TERCET_HD inline void LineParser::FlushText(TextRun& run) {
  if (run.has_text) Leaf(NodeKind::kConstant, Field::kValues, run.begin, run.end, run.tag);
  run = {};
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_STRING_H_
