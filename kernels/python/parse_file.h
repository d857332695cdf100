// Tokens to a tree: parses each logical line in turn, and links the lines.

#ifndef TERCET_KERNELS_PYTHON_PARSE_FILE_H_
#define TERCET_KERNELS_PYTHON_PARSE_FILE_H_

#include <cstdint>

#include "kernels/python/block_linker.h"
#include "kernels/python/line_parser.h"
#include "kernels/python/parse_atom.h"
#include "kernels/python/parse_expression.h"
#include "kernels/python/parse_header.h"
#include "kernels/python/parse_parameters.h"
#include "kernels/python/parse_pattern.h"
#include "kernels/python/parse_statement.h"
#include "kernels/python/parse_string.h"
#include "kernels/python/parse_target.h"

namespace tercet::python {

struct ParseOutcome {
  uint32_t node_count;  // Without a fault, the last node is the Module.
  Fault fault;
  uint32_t fault_token;  // How far the parser had read.
};

// `tokens` come from the Lexer, and may end in its kError. `capacity` is at least 1.
TERCET_HD inline ParseOutcome ParseTokens(const char* text, const Token* tokens, Node* nodes,
                                          uint32_t capacity, int max_depth) {
  NodeArena arena(nodes, capacity);
  LineParser parser(text, arena, max_depth);
  BlockLinker linker(arena);
  LineContext context;
  const Token* token = tokens;
  const auto stop = [&](Fault fault) -> ParseOutcome {
    if (arena.full()) fault = {FaultCode::kArenaFull, 0, 0};
    return {arena.size(), fault, static_cast<uint32_t>(token - tokens)};
  };
  for (;;) {
    TERCET_CHECKPOINT();
    const uint32_t begin = token->begin;
    if (token->kind == TokenKind::kIndent)
      return stop({FaultCode::kUnexpectedIndent, token->end, 0});
    if (token->kind == TokenKind::kDedent || token->kind == TokenKind::kEndMarker) {
      if (const FaultCode code = linker.Dedent(); code != FaultCode::kNone)
        return stop({code, begin, 0});
      if (token->kind == TokenKind::kEndMarker) break;
      ++token;
      continue;
    }
    if (const FaultCode code = linker.BeforeLine(token); code != FaultCode::kNone) {
      return stop({code, begin, 0});
    }
    context.under_match = linker.under_match();
    const Line line = parser.Parse(token, context);
    token = line.next;
    if (line.fault.code != FaultCode::kNone || arena.full()) return stop(line.fault);
    context.barry_as_flufl = line.barry_as_flufl;
    if (const FaultCode code = linker.AfterLine(line, begin); code != FaultCode::kNone) {
      return stop({code, begin, 0});
    }
    if (!line.opens_block) continue;
    if (token->kind != TokenKind::kIndent)
      return stop({FaultCode::kMissingBlock, token->begin, begin});
    ++token;
    linker.Indent();
  }
  arena.Add(NodeKind::kModule, 0, 0, token->end);
  return stop({});
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_PARSE_FILE_H_
