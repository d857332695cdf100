#include "engine/python/parser.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"
#include "engine/python/parse/first_error.h"
#include "engine/python/parse/recovery.h"
#include "kernels/python/lex_file.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {
namespace {

// A small file gets room for the densest code. A large one is charged for its room, so it starts
// with twice what real code needs.
size_t FirstGuess(size_t bytes) { return std::max(std::min<size_t>(bytes, 1'000'000), bytes / 4); }

// The size of an arena that doubles when it is too small, until it is well past a limit.
class ArenaSize {
 public:
  ArenaSize(size_t guess, uint32_t limit)
      : most_(size_t{limit} + 16), size_(std::min(guess + 64, most_)) {}
  size_t size() const { return size_; }
  bool Grow() { return std::exchange(size_, std::min(2 * size_, most_)) < most_; }

 private:
  size_t most_;
  size_t size_;
};

}  // namespace

absl::Status Limits::Check(size_t byte_count, uint64_t token_count, uint64_t node_count) const {
  const auto over = [](uint64_t limit, const char* what) {
    return absl::ResourceExhaustedError(Cat("source has more than ", limit, " ", what,
                                            ", which is the limit of --max-source-", what));
  };
  if (byte_count > bytes) return over(bytes, "bytes");
  if (token_count > tokens) return over(tokens, "tokens");
  return node_count > nodes ? over(nodes, "nodes") : absl::OkStatus();
}

absl::StatusOr<std::optional<Problem>> Parser::Analyze(const LineTable& lines, const Limits& limits,
                                                       Analysis& analysis) {
  const std::string& text = lines.source().text;
  std::span<Token>& tokens = analysis.tokens;
  LexResult lexed;
  for (ArenaSize room(FirstGuess(text.size()), limits.tokens);;) {
    tokens = tokens_.Take(room.size());
    lexed = Lexer(text.data(), static_cast<uint32_t>(text.size()), tokens.data(),
                  static_cast<uint32_t>(tokens.size()))
                .Run();
    if (lexed.fault.code != FaultCode::kArenaFull) break;
    if (!room.Grow()) return limits.Check(0, room.size());
  }
  tokens = tokens.first(lexed.token_count);
  const HostCheck check = lexed.needs_host_check ? CheckTokens(text, tokens) : HostCheck();
  analysis.ascii_names = check.ascii_names;

  std::span<Node>& nodes = analysis.nodes;
  ParseOutcome parsed;
  for (ArenaSize room(tokens.size(), limits.nodes);;) {
    nodes = nodes_.Take(room.size());
    parsed = ParseTokens(text.data(), tokens.data(), nodes.data(),
                         static_cast<uint32_t>(nodes.size()), kMaxDepth);
    if (parsed.fault.code != FaultCode::kArenaFull) break;
    if (!room.Grow()) return limits.Check(0, 0, room.size());
  }
  nodes = nodes.first(parsed.node_count);
  return FirstError(lines, tokens, lexed, check, parsed);
}

absl::Status Parser::AnalyzeBroken(const LineTable& lines, const Problem& first,
                                   const Limits& limits, Analysis& analysis) {
  ArenaSize token_room(FirstGuess(lines.text().size()), limits.tokens);
  ArenaSize node_room(FirstGuess(lines.text().size()), limits.nodes);
  for (;;) {
    const std::span<Token> tokens = tokens_.Take(token_room.size());
    const std::span<Node> nodes = nodes_.Take(node_room.size());
    Recovered recovered = Recover(lines, first, tokens, nodes);
    if (recovered.needs_tokens && !token_room.Grow()) return limits.Check(0, tokens.size());
    if (recovered.needs_nodes && !node_room.Grow()) return limits.Check(0, 0, nodes.size());
    if (recovered.needs_tokens || recovered.needs_nodes) continue;
    analysis.tokens = tokens.first(recovered.token_count);
    analysis.nodes = nodes.first(recovered.node_count);
    analysis.ascii_names = false;
    analysis.problems = std::move(recovered.problems);
    analysis.file.omitted_errors = recovered.omitted;
    analysis.file.python2 = recovered.python2;
    return absl::OkStatus();
  }
}

absl::StatusOr<ParsedFile> Parser::ParseInArenas(Source& source, const Options& options,
                                                 const Limits& limits) {
  const LineTable lines(source);
  Analysis analysis;
  ASSIGN_OR_RETURN(const std::optional<Problem> first, Analyze(lines, limits, analysis));
  if (first) {
    // Like those of `tokenize`, the exported tokens stop at the lexer's error, though recovery goes
    // past it.
    if (options.tokens) analysis.file.tokens = ExportTokens(source.text, analysis.tokens);
    RETURN_IF_ERROR(AnalyzeBroken(lines, *first, limits, analysis));
  }
  if (const std::optional<Problem>& problem = source.problem) {
    std::erase_if(analysis.problems, [&](const Problem& other) {
      return lines.Line(other.offset) == lines.Line(problem->offset);
    });
    analysis.problems.insert(analysis.problems.begin(), *problem);
  }
  RETURN_IF_ERROR(limits.Check(0, analysis.tokens.size(), analysis.nodes.size()));
  return Complete(source, lines, std::move(analysis), options);
}

// Each cell runs by itself, so it is parsed by itself: no bracket or block continues into the next.
absl::StatusOr<ParsedFile> Parser::ParseCells(Source& source, const Options& options,
                                              const Limits& limits) {
  const LineTable lines(source);
  ParsedFile found;
  if (source.problem) found.errors.push_back(lines.Place(*source.problem));
  for (size_t i = 0; i < source.cells.size(); ++i) {
    const uint32_t begin = lines.Begin(source.cells[i].line);
    const size_t end =
        i + 1 < source.cells.size() ? lines.Begin(source.cells[i + 1].line) : source.text.size();
    Source cell = {.text = source.text.substr(begin, end - begin),
                   .cells = {{source.cells[i].number, 1}}};
    ASSIGN_OR_RETURN(ParsedFile part, ParseInArenas(cell, {.version = options.version}, limits));
    found.omitted_errors += part.omitted_errors;
    found.python2 = found.python2 || part.python2;
    for (SyntaxError& error : part.errors) {
      if (found.errors.size() < kMaxErrors) {
        found.errors.push_back(std::move(error));
      } else {
        ++found.omitted_errors;
      }
    }
  }
  ASSIGN_OR_RETURN(ParsedFile file, ParseInArenas(source, options, limits));
  file.errors = std::move(found.errors);
  file.omitted_errors = found.omitted_errors;
  file.python2 = found.python2;
  return file;
}

absl::StatusOr<ParsedFile> Parser::Parse(Source& source, const Options& options,
                                         const Limits& limits) {
  const absl::Cleanup trim = [this] {
    tokens_.Trim();
    nodes_.Trim();
  };
  return source.cells.size() > 1 ? ParseCells(source, options, limits)
                                 : ParseInArenas(source, options, limits);
}

}  // namespace tercet::python
