#include "engine/python/parse/first_error.h"

#include "engine/python/parse/messages.h"

namespace tercet::python {
namespace {

// After a syntax error CPython tokenizes the rest of the file, and most lexer errors found there
// replace it. Indentation errors do not, nor any inside an f-string.
bool OutranksSyntaxError(const LexResult& lexed) {
  using enum FaultCode;
  switch (lexed.fault.code) {
    case kNone:
    case kOpenBracket:
    case kBadContinuation:
    case kEndAfterContinuation:
    case kBadDedent:
    case kMixedTabs:
    case kBlocksTooDeep: return false;
    default: return !lexed.in_fstring;
  }
}

}  // namespace

std::optional<Problem> FirstError(const LineTable& lines, std::span<const Token> tokens,
                                  const LexResult& lexed, const HostCheck& check,
                                  const ParseOutcome& parsed) {
  const bool bad_literal = check.literal && check.literal->index <= parsed.fault_token;
  if (!bad_literal && !check.name && parsed.fault.code == FaultCode::kNone) return std::nullopt;
  if (check.name && check.name->index <= parsed.fault_token) return check.name->problem;
  if (!bad_literal) {
    if (parsed.fault.code == FaultCode::kUnexpectedIndent) return Describe(lines, parsed.fault);
    if (tokens[parsed.fault_token].kind == TokenKind::kError) return Describe(lines, lexed.fault);
  }
  if (check.name) return check.name->problem;
  if (OutranksSyntaxError(lexed)) return Describe(lines, lexed.fault);
  if (lexed.in_brackets && !lexed.in_fstring) {
    // An open bracket takes the blame if the parser got past its line. With a
    // comma missing, CPython looks so far ahead that it always does.
    const uint32_t reached = tokens[bad_literal ? check.literal->index : parsed.fault_token].begin;
    const bool past = lines.text().find('\n', lexed.bracket_offset) < reached;
    if (past || (parsed.fault.code == FaultCode::kMissingComma && lexed.bracket_offset < reached)) {
      return Describe(lines, {FaultCode::kOpenBracket, lexed.bracket_offset, 0});
    }
  }
  return bad_literal ? check.literal->problem : Describe(lines, parsed.fault);
}

}  // namespace tercet::python
