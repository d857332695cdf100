#include "engine/python/parser.h"

#include <utility>

#include "engine/python/dump.h"
#include "engine/python/future.h"
#include "engine/python/literals.h"
#include "engine/python/messages.h"
#include "kernels/python/lex_file.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {
namespace {

// Deeper than CPython's own parser goes, and under 2 MiB of stack.
constexpr int kMaxDepth = 6500;

// Arenas larger than this, in items, are freed after the file that needed them.
constexpr uint32_t kKeptItems = 1 << 20;

struct BadToken {
  uint32_t index;
  SyntaxError error;
};

// The first invalid name, and the first invalid literal before it.
struct HostCheck {
  std::optional<BadToken> name;
  std::optional<BadToken> literal;
};

HostCheck CheckTokens(std::string_view text, std::span<Token> tokens) {
  HostCheck check;
  for (uint32_t i = 0; i < tokens.size() && !check.name; ++i) {
    if ((tokens[i].flags & kNeedsHostCheck) == 0) continue;
    std::optional<BadToken>& slot = tokens[i].kind == TokenKind::kName ? check.name : check.literal;
    uint32_t offset = 0;
    if (const absl::Status status = CheckToken(text, tokens[i], offset); !status.ok() && !slot) {
      slot = {i, ErrorAt(text, offset, std::string(status.message()))};
    }
  }
  return check;
}

// After a syntax error CPython tokenizes the rest of the file, and most errors
// found there win. Those of layout do not, nor any inside an f-string.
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

std::optional<SyntaxError> FirstError(std::string_view text, std::span<const Token> tokens,
                                      const LexResult& lexed, const HostCheck& check,
                                      const ParseOutcome& parsed) {
  const bool bad_literal = check.literal && check.literal->index <= parsed.fault_token;
  if (!bad_literal && !check.name && parsed.fault.code == FaultCode::kNone) return std::nullopt;
  if (check.name && check.name->index <= parsed.fault_token) return check.name->error;
  if (!bad_literal) {
    if (parsed.fault.code == FaultCode::kUnexpectedIndent) return Describe(text, parsed.fault);
    if (tokens[parsed.fault_token].kind == TokenKind::kError) return Describe(text, lexed.fault);
  }
  if (check.name) return check.name->error;
  if (OutranksSyntaxError(lexed)) return Describe(text, lexed.fault);
  if (lexed.in_brackets && !lexed.in_fstring) {
    // An open bracket takes the blame if the parser got past its line. With a
    // comma missing, CPython looks so far ahead that it always does.
    const uint32_t reached = tokens[bad_literal ? check.literal->index : parsed.fault_token].begin;
    const bool past = text.find('\n', lexed.bracket_offset) < reached;
    if (past || (parsed.fault.code == FaultCode::kMissingComma && lexed.bracket_offset < reached)) {
      return Describe(text, {FaultCode::kOpenBracket, lexed.bracket_offset, 0});
    }
  }
  return bad_literal ? check.literal->error : Describe(text, parsed.fault);
}

}  // namespace

std::optional<SyntaxError> Parser::Analyze(const std::string& text) {
  // Real code has a token in seven bytes and a node in two tokens; denser code goes round again.
  LexResult lexed;
  for (tokens_.Reserve(text.size() / 2 + 64);; tokens_.Reserve(size_t{2} * tokens_.capacity)) {
    lexed = Lexer(text.c_str(), static_cast<uint32_t>(text.size()), tokens_.items.get(),
                  tokens_.capacity)
                .Run();
    if (lexed.fault.code != FaultCode::kArenaFull) break;
  }
  tokens_.size = lexed.token_count;
  const HostCheck check = lexed.needs_host_check ? CheckTokens(text, tokens_.used()) : HostCheck();

  ParseOutcome parsed;
  for (nodes_.Reserve(tokens_.size + 64);; nodes_.Reserve(size_t{2} * nodes_.capacity)) {
    parsed = ParseTokens(text.c_str(), tokens_.items.get(), nodes_.items.get(), nodes_.capacity,
                         kMaxDepth);
    if (parsed.fault.code != FaultCode::kArenaFull) break;
  }
  nodes_.size = parsed.node_count;
  std::optional<SyntaxError> error = FirstError(text, tokens_.used(), lexed, check, parsed);
  return error ? error : CheckFutureImports(text, nodes_.used());
}

ParsedFile Parser::Parse(std::string bytes, Outputs outputs) {
  ParsedFile file;
  Source source = {std::move(bytes)};
  if (std::optional<SyntaxError> error = Decode(source)) {
    file.errors.push_back(*std::move(error));
    return file;
  }
  if (std::optional<SyntaxError> error = Analyze(source.text)) {
    file.errors.push_back(*std::move(error));
  } else {
    file.node_count = nodes_.size;
    if (outputs.tree) file.tree = ExportTree(source.text, tokens_.used(), nodes_.used());
    if (outputs.dump) file.dump = Dump(source.text, tokens_.used(), nodes_.used());
  }
  if (outputs.tokens) file.tokens = ExportTokens(source.text, tokens_.used());
  if (file.tokens || file.tree) {
    file.line_offsets = LineOffsets(source.text);
    if (source.recoded) file.recoded_text = std::move(source.text);
  }
  if (tokens_.capacity > kKeptItems) *this = Parser();
  return file;
}

}  // namespace tercet::python
