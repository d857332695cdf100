// Links logical lines into compound statements, and checks the order of clauses.

#ifndef TERCET_KERNELS_PYTHON_BLOCK_LINKER_H_
#define TERCET_KERNELS_PYTHON_BLOCK_LINKER_H_

#include <cstdint>

#include "kernels/python/indent_stack.h"
#include "kernels/python/line_parser.h"

namespace tercet::python {

TERCET_HD inline bool BeginsClause(TokenKind word) {
  return word == TokenKind::kElif || word == TokenKind::kElse || word == TokenKind::kExcept ||
         word == TokenKind::kFinally;
}

// For each line, call BeforeLine, put the line's subtrees in the arena, then call AfterLine. The
// linker needs only the kind and the extent of a line. After a fault it has ended the faulty
// statement, and can continue.
class BlockLinker {
 public:
  TERCET_HD explicit BlockLinker(NodeArena& nodes) : nodes_(nodes) { levels_[0] = {}; }

  // The kind of the current block's header line.
  TERCET_HD LineKind parent() const {
    return depth_ > 0 ? levels_[depth_ - 1].last : LineKind::kSimple;
  }
  // The kind of the latest line in the current block.
  TERCET_HD LineKind latest() const { return levels_[depth_].last; }
  TERCET_HD bool under_match() const { return parent() == LineKind::kMatch; }

  // Ends the open statement, so that the next line starts a new one.
  TERCET_HD FaultCode Restart(uint32_t begin) {
    const FaultCode code = EndStatement();
    levels_[depth_] = {LineKind::kSimple, NodeKind::kError, begin, nodes_.size(), 0, 0};
    return code;
  }

  // Ends the open statement, unless the line that starts with `first` continues it.
  TERCET_HD FaultCode BeforeLine(const Token* first) {
    Statement& open = levels_[depth_];
    const TokenKind word = first->kind;
    if (open.last == LineKind::kDecorator) {
      const bool fits = word == TokenKind::kAt || word == TokenKind::kDef ||
                        word == TokenKind::kClass ||
                        (word == TokenKind::kAsync && first[1].kind == TokenKind::kDef);
      return fits ? FaultCode::kNone : Restart(first->begin);
    }
    if (!BeginsClause(word)) return Restart(first->begin);
    if (!ClauseFits(open, word)) {
      const FaultCode code = Restart(first->begin);
      return code != FaultCode::kNone ? code : FaultCode::kStrayClause;
    }
    EndClause(open);
    open.clause_first = nodes_.size();
    if (word == TokenKind::kElif) {
      nodes_.PushPending(NodeKind::kIf, Field::kOrelse, first->begin);
      ++open.elifs;
    } else if (word == TokenKind::kExcept) {
      nodes_.PushPending(NodeKind::kExceptHandler, Field::kHandlers, first->begin);
    }
    return FaultCode::kNone;
  }

  TERCET_HD FaultCode AfterLine(const Line& line, uint32_t begin) {
    Statement& open = levels_[depth_];
    end_ = line.end;
    FaultCode code = FaultCode::kNone;
    if (line.kind >= LineKind::kDef && line.kind <= LineKind::kBroken) {
      open.kind = StatementKind(line.kind);
      open.begin = begin;
    } else if (line.kind == LineKind::kExcept || line.kind == LineKind::kExceptStar) {
      if (open.last != LineKind::kTry && open.last != line.kind) code = FaultCode::kMixedExcept;
      if (line.kind == LineKind::kExceptStar) open.kind = NodeKind::kTryStar;
    }
    open.last = line.kind;
    return code;
  }

  TERCET_HD void Indent() { levels_[++depth_] = {}; }

  // Ends a block, or at depth 0 the file.
  TERCET_HD FaultCode Dedent() {
    const FaultCode code = EndStatement();
    --depth_;
    return code;
  }

 private:
  // The open statement at one depth.
  struct Statement {
    LineKind last;  // The kind of its latest line, or kSimple if no statement is open.
    NodeKind kind;
    uint32_t begin;
    uint32_t first;         // Its first node.
    uint32_t clause_first;  // The first node of its latest clause.
    uint32_t elifs;
  };

  TERCET_HD static NodeKind StatementKind(LineKind kind) {
    switch (kind) {
      case LineKind::kDef: return NodeKind::kFunctionDef;
      case LineKind::kAsyncDef: return NodeKind::kAsyncFunctionDef;
      case LineKind::kClass: return NodeKind::kClassDef;
      case LineKind::kIf: return NodeKind::kIf;
      case LineKind::kWhile: return NodeKind::kWhile;
      case LineKind::kFor: return NodeKind::kFor;
      case LineKind::kAsyncFor: return NodeKind::kAsyncFor;
      case LineKind::kWith: return NodeKind::kWith;
      case LineKind::kAsyncWith: return NodeKind::kAsyncWith;
      case LineKind::kTry: return NodeKind::kTry;
      case LineKind::kMatch: return NodeKind::kMatch;
      case LineKind::kCase: return NodeKind::kMatchCase;
      default: return NodeKind::kError;
    }
  }

  TERCET_HD static bool ClauseFits(const Statement& open, TokenKind word) {
    using enum LineKind;
    const LineKind last = open.last;
    const bool after_if = last == kIf || last == kElif;
    const bool after_handler = last == kExcept || last == kExceptStar;
    switch (word) {
      case TokenKind::kElif: return after_if;
      case TokenKind::kElse:
        return after_if || after_handler || last == kWhile || last == kFor || last == kAsyncFor;
      case TokenKind::kExcept: return last == kTry || after_handler;
      default:
        return last == kTry || after_handler ||
               (last == kElse && (open.kind == NodeKind::kTry || open.kind == NodeKind::kTryStar));
    }
  }

  TERCET_HD void EndClause(const Statement& open) {
    if (open.last == LineKind::kElse) {
      nodes_.Relabel(open.clause_first, Field::kBody, Field::kOrelse);
    } else if (open.last == LineKind::kFinally) {
      nodes_.Relabel(open.clause_first, Field::kBody, Field::kFinalbody);
    } else if (open.last == LineKind::kExcept || open.last == LineKind::kExceptStar) {
      nodes_.AddPending(end_);
    }
  }

  TERCET_HD FaultCode EndStatement() {
    const Statement& open = levels_[depth_];
    if (open.last == LineKind::kSimple) return FaultCode::kNone;
    EndClause(open);
    for (uint32_t i = 0; i < open.elifs; ++i) nodes_.AddPending(end_);
    nodes_.Add(open.kind, open.first, open.begin, end_);
    nodes_.back().field =
        open.kind == NodeKind::kMatchCase || under_match() ? Field::kCases : Field::kBody;
    if (open.last == LineKind::kDecorator) return FaultCode::kDanglingDecorator;
    return open.last == LineKind::kTry ? FaultCode::kMissingHandler : FaultCode::kNone;
  }

  NodeArena& nodes_;
  int depth_ = 0;
  uint32_t end_ = 0;  // The end of the latest line, and so of every statement that ends now.
  Statement levels_[kMaxBlocks];
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_BLOCK_LINKER_H_
