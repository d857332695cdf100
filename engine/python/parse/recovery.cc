#include "engine/python/parse/recovery.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/checkpoint.h"
#include "base/status.h"
#include "engine/python/parse/broken_line.h"
#include "engine/python/parse/literals.h"
#include "engine/python/parse/messages.h"
#include "engine/python/parse/python2.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {
namespace {

using enum TokenKind;

// One independent error.
struct LineError {
  Problem problem;
  uint32_t begin;  // The span of the lines that it accounts for.
  uint32_t end;
  bool consumes_below;  // CPython may misread the text below it, and report its error there.
  bool python2;
  bool is_more_specific;  // Its message says more than CPython's for the same line.
};

// What a broken line was meant to be, and the field that its Error stands in.
struct IntendedLine {
  LineKind kind;
  Field field;
};

IntendedLine GuessIntent(const Token* first) {
  const bool async = first->kind == kAsync;
  const Token* word = first + (async ? 1 : 0);
  const bool named = word->kind != kError && word[1].kind == kName;
  if (word->kind == kDef && named)
    return {async ? LineKind::kAsyncDef : LineKind::kDef, Field::kArgs};
  if (word->kind == kFor) return {async ? LineKind::kAsyncFor : LineKind::kFor, Field::kIter};
  if (word->kind == kWith) return {async ? LineKind::kAsyncWith : LineKind::kWith, Field::kItems};
  switch (first->kind) {
    case kClass: return {named ? LineKind::kClass : LineKind::kBroken, Field::kBases};
    case kAt: return {LineKind::kDecorator, Field::kDecoratorList};
    case kIf: return {LineKind::kIf, Field::kTest};
    case kElif: return {LineKind::kElif, Field::kTest};
    case kWhile: return {LineKind::kWhile, Field::kTest};
    case kElse: return {LineKind::kElse, Field::kBody};
    case kTry: return {LineKind::kTry, Field::kBody};
    case kFinally: return {LineKind::kFinally, Field::kBody};
    case kExcept:
      return {first[1].kind == kStar ? LineKind::kExceptStar : LineKind::kExcept, Field::kType};
    default: return {LineKind::kBroken, Field::kNone};
  }
}

class Recovery {
 public:
  Recovery(const LineTable& lines, std::span<Token> tokens, std::span<Node> nodes)
      : lines_(lines),
        text_(lines.text()),
        reader_(text_),
        tokens_(tokens),
        arena_(nodes.data(), static_cast<uint32_t>(nodes.size())),
        linker_(arena_) {}

  Recovered Run(Problem first) && {
    const auto size = static_cast<uint32_t>(text_.size());
    while (const std::optional<Margin> margin = reader_.NextMargin(end_)) {
      result_.needs_tokens = tokens_.size() - result_.token_count < 4;
      if (!result_.needs_tokens && !SkipConflictMarker(*margin)) AddLine(*margin);
      result_.needs_nodes = arena_.full();
      if (result_.needs_tokens || result_.needs_nodes) return std::move(result_);
    }
    begin_ = end_;
    end_ = size + 1;
    SetIndent({size, size, {0, 0}});
    LayoutError(linker_.Dedent(), size);
    FinishLine();
    arena_.Add(NodeKind::kModule, 0, 0, size);
    tokens_[result_.token_count++] = {size, size, kEndMarker, 0, 0};
    result_.node_count = arena_.size();
    result_.needs_nodes = arena_.full();
    MergeWithFirstError(std::move(first));
    return std::move(result_);
  }

 private:
  enum class Block : uint8_t { kNone, kMaybe, kRequired };
  struct Level {
    Indent indent;
    uint32_t other_column;  // A mismatched indentation that was accepted as this level.
    // The block may be the rest of a broken statement, so its errors are not reported apart.
    bool is_leftover;
  };

  // Git's markers are passed over like comments, so that the blocks around them stay whole.
  bool SkipConflictMarker(const Margin& margin) {
    const std::string_view start = text_.substr(margin.end, 7);
    if (margin.indent.column > 0 ||
        (start != "<<<<<<<" && start != "|||||||" && start != "=======" && start != ">>>>>>>"))
      return false;
    begin_ = std::exchange(end_, static_cast<uint32_t>(text_.find('\n', margin.end) + 1));
    line_error_ = {{margin.end, "this is the marker of a merge conflict"}, 0, 0, true, false, true};
    is_independent_ = !std::exchange(in_conflict_, start != ">>>>>>>");
    FinishLine();
    return true;
  }

  // A simple statement that has lost its indentation would close blocks that continue below it.
  // Such a line is given the next line's indentation.
  Margin Realign(const Margin& margin, const LogicalLine& read, std::span<const Token> tokens) {
    const bool simple = read.fault.code == FaultCode::kNone &&
                        GuessIntent(tokens.data()).kind == LineKind::kBroken &&
                        tokens[tokens.size() - 2].kind != kColon;
    if (!simple ||
        (margin.indent.column >= levels_.back().indent.column && block_ != Block::kRequired))
      return margin;
    const std::optional<Margin> next = reader_.NextMargin(read.end);
    if (!next || next->indent.column <= margin.indent.column) return margin;
    const bool fits = block_ == Block::kRequired
                          ? margin.indent.column <= above_.indent.column &&
                                next->indent.column > above_.indent.column
                          : std::ranges::any_of(levels_, [&](const Level& level) {
                              return level.indent.column == next->indent.column;
                            });
    if (!fits) return margin;
    line_error_ = {{margin.end, "this line is indented less than its block"}, 0, 0, true};
    is_independent_ = !after_error_;
    return {margin.begin, margin.end, next->indent};
  }

  void AddLine(Margin margin) {
    Checkpoint();
    const std::span<Token> room = tokens_.subspan(result_.token_count);
    LogicalLine read = reader_.Read(margin, room);
    result_.needs_tokens =
        read.fault.code == FaultCode::kArenaFull || room.size() <= read.token_count;
    if (result_.needs_tokens) return;
    const std::span<Token> tokens = room.first(read.token_count);
    begin_ = std::exchange(end_, read.end);
    margin = Realign(margin, read, tokens);
    SetIndent(margin);
    const bool after_broken = linker_.latest() == LineKind::kBroken;
    const FaultCode link = linker_.BeforeLine(tokens.data());
    const IntendedLine intent = GuessIntent(tokens.data());
    const bool stray = intent.kind > LineKind::kBroken && linker_.latest() == LineKind::kSimple;
    // The linker has begun such a clause, so the line must stay one.
    const bool clause = intent.kind > LineKind::kBroken && !stray;
    if (!(stray && after_broken)) LayoutError(link, margin.end);

    const bool arm =
        text_.substr(margin.end).starts_with("case ") && linker_.parent() == LineKind::kBroken;
    context_.under_match = linker_.under_match() || arm;
    const HostCheck check = CheckTokens(text_, tokens);
    const uint32_t mark = arena_.size();
    Line line =
        LineParser(lines_.source().text.c_str(), arena_, kMaxDepth).Parse(tokens.data(), context_);
    if (arena_.full()) return;
    const bool faulty = line.fault.code != FaultCode::kNone ||
                        read.fault.code != FaultCode::kNone || check.name || check.literal;
    // A string that the line itself opens, or a header's docstring, is not an unopened one.
    const bool whole = read.fault.code != FaultCode::kOpenTripleString &&
                       tokens[std::max<size_t>(tokens.size(), 2) - 2].kind != kColon;
    const std::optional<uint32_t> unopened =
        faulty && whole && !clause ? reader_.EndOfUnopenedString(margin) : std::nullopt;
    if (unopened) {
      end_ = *unopened;
      is_independent_ = !after_error_;
      line_error_ = {{margin.end, Cat("this text ends in triple quotes on line ",
                                      lines_.ShownLine(end_ - 1), ", but none open it")},
                     0,
                     0,
                     true};
    } else if (faulty) {
      ChooseError(read, tokens, line, check);
    }
    if (faulty || stray) {
      arena_.Truncate(mark);
      const bool no_intent = stray || unopened || (context_.under_match && !clause);
      line = AddErrorNode(no_intent ? IntendedLine{LineKind::kBroken, Field::kNone} : intent,
                          tokens.data(), margin);
      const TokenKind last = tokens.size() > 1 ? tokens[tokens.size() - 2].kind : kError;
      block_is_leftover_ = line.kind == LineKind::kBroken && last != kColon;
      block_ = line.kind == LineKind::kDecorator ? Block::kNone : Block::kMaybe;
    } else {
      result_.token_count += read.token_count;
      context_.barry_as_flufl = line.barry_as_flufl;
      block_is_leftover_ = false;
      // A definition that parses is no leftover, whatever block it is in.
      if (line.kind >= LineKind::kDef && line.kind <= LineKind::kClass)
        levels_.back().is_leftover = false;
      block_ = line.opens_block ? Block::kRequired : Block::kNone;
    }
    LayoutError(linker_.AfterLine(line, margin.end), margin.end);
    above_ = margin;
    FinishLine();
  }

  // Chooses the one error of a line that does not parse.
  void ChooseError(const LogicalLine& read, std::span<const Token> tokens, const Line& line,
                   const HostCheck& check) {
    const Token* stop = line.fault.code == FaultCode::kNone ? &tokens.back() : line.next;
    const bool unlexed = read.fault.code != FaultCode::kNone;
    Fault fault = unlexed ? read.fault : line.fault;
    // If the grammar fails before the lexer's fault, that later fault belongs to another statement.
    if (read.cut != 0 && stop->kind != kError) {
      fault = read.open_bracket;
      end_ = read.cut;
    }
    // The rest of a broken statement often ends in its bracket, or is a docstring's prose.
    const bool prose = tokens.size() > 2 && tokens[0].kind == kName && tokens[1].kind == kName;
    const bool closer = fault.code == FaultCode::kUnmatchedBracket && tokens.size() == 1;
    const bool leftover = closer || prose || fault.code == FaultCode::kOpenTripleString;
    const std::span<const Token> parsed(tokens.data(), stop + 1);
    std::optional<std::string> old =
        Python2Message(text_, parsed, stop->kind == kError ? fault : line.fault);
    is_independent_ = old.has_value() || !(leftover && after_error_);
    if (const std::optional<BadToken>& bad = check.name ? check.name : check.literal;
        bad && !unlexed) {
      line_error_ = {bad->problem};
    } else if (old) {
      line_error_ = {{stop->kind == kError ? fault.offset : line.fault.offset, *std::move(old)},
                     0,
                     0,
                     false,
                     true,
                     true};
    } else {
      line_error_ = {Describe(lines_, fault), 0, 0, unlexed};
    }
  }

  // Adds an Error node for what does not parse, and keeps a definition's name.
  Line AddErrorNode(IntendedLine intent, const Token* first, const Margin& margin) {
    const auto end =
        std::max(margin.end, static_cast<uint32_t>(text_.find_last_not_of(" \t\n", end_ - 1) + 1));
    const auto leaf = [&](NodeKind kind, Field field, uint32_t from, uint32_t to) {
      arena_.Add(kind, arena_.size(), from, to);
      arena_.back().field = field;
    };
    uint32_t begin = margin.end;
    if (intent.kind >= LineKind::kDef && intent.kind <= LineKind::kClass) {
      const Token& name = first[intent.kind == LineKind::kAsyncDef ? 2 : 1];
      leaf(NodeKind::kIdentifier, Field::kName, name.begin, name.end);
      begin = name.end;
    }
    if (intent.kind != LineKind::kBroken)
      leaf(NodeKind::kError, intent.field, begin, std::max(begin, end));
    return {intent.kind, false, false, std::max(begin, end), nullptr, {}};
  }

  void SetIndent(const Margin& margin) {
    const uint32_t column = margin.indent.column;
    const auto fits = [&](const Level& level) {
      return column == level.indent.column || column == level.other_column;
    };
    const bool expected = block_ != Block::kNone && column > above_.indent.column;
    if (expected || (column > levels_.back().indent.column && !fits(levels_.back())))
      return OpenBlock(margin, expected);
    if (block_ == Block::kRequired) LayoutError(FaultCode::kMissingBlock, margin.end, above_.end);
    // A column between two levels is taken for the nearer.
    while (!fits(levels_.back()) && column < levels_.back().indent.column) {
      const uint32_t outer = levels_[levels_.size() - 2].indent.column;
      if (column > outer && !fits(levels_[levels_.size() - 2]) &&
          2 * column >= outer + levels_.back().indent.column)
        break;
      LayoutError(linker_.Dedent(), margin.end);
      levels_.pop_back();
    }
    Level& level = levels_.back();
    if (!fits(level)) {
      LayoutError(FaultCode::kBadDedent, margin.end);
      if (margin.end < text_.size()) level.other_column = column;
    } else if (column == level.indent.column &&
               margin.indent.alt_column != level.indent.alt_column) {
      MixedTabs(margin);
    }
  }

  void OpenBlock(const Margin& margin, bool expected) {
    if (levels_.size() >= kMaxBlocks) return LayoutError(FaultCode::kBlocksTooDeep, margin.end);
    if (!expected) {
      LayoutError(FaultCode::kUnexpectedIndent, margin.end);
      linker_.Restart(margin.end);
      linker_.AfterLine({LineKind::kBroken, true, false, margin.end, nullptr, {}}, margin.end);
    } else if (margin.indent.alt_column <= above_.indent.alt_column) {
      MixedTabs(margin);
    }
    levels_.push_back({margin.indent, margin.indent.column,
                       levels_.back().is_leftover || !expected || block_is_leftover_});
    opens_leftover_ = !expected && !levels_[levels_.size() - 2].is_leftover;
    linker_.Indent();
  }

  // One editor setting causes every mix of tabs and spaces, so only the first is reported.
  void MixedTabs(const Margin& margin) {
    if (!std::exchange(mixed_tabs_, true)) LayoutError(FaultCode::kMixedTabs, margin.end);
  }

  // Records an error in how lines fit together. Right after another error, it counts as an effect
  // of that one.
  void LayoutError(FaultCode code, uint32_t offset, uint32_t detail = 0) {
    if (code == FaultCode::kNone || line_error_) return;
    line_error_ = {Describe(lines_, {code, offset, detail})};
    is_independent_ = !after_error_ || code == FaultCode::kMissingBlock;
  }

  // Ends a line, which gives at most one error.
  void FinishLine() {
    const bool is_leftover = levels_.back().is_leftover && !std::exchange(opens_leftover_, false);
    after_error_ = line_error_.has_value() || levels_.back().is_leftover;
    if (!line_error_) return;
    LineError error = *std::move(line_error_);
    line_error_.reset();
    result_.python2 = result_.python2 || error.python2;
    if (!errors_.empty() && (!is_independent_ || is_leftover)) {
      if (result_.omitted > 0) return;
      errors_.back().end = end_;
      errors_.back().consumes_below = errors_.back().consumes_below || error.consumes_below;
    } else if (errors_.size() == kMaxErrors - 1) {
      ++result_.omitted;
    } else {
      error.begin = begin_;
      error.end = end_;
      errors_.push_back(std::move(error));
    }
  }

  // Puts CPython's error first, replacing the error of ours that caused it.
  void MergeWithFirstError(Problem first) {
    auto cause = std::ranges::find_if(errors_, [&](const LineError& f) {
      return f.begin <= first.offset && first.offset < f.end;
    });
    if (cause == errors_.end()) {
      for (auto f = errors_.begin(); f != errors_.end() && f->begin <= first.offset; ++f) {
        if (f->consumes_below) cause = f;
      }
    }
    if (cause != errors_.end()) {
      const int line = lines_.ShownLine(cause->problem.offset);
      if (line == lines_.ShownLine(first.offset)) {
        if (cause->is_more_specific) first.message = cause->problem.message;
      } else if (cause->problem.message == first.message) {
        first.message = Cat(first.message, " (the one left open may be on line ", line, ")");
      } else if (cause->problem.offset < first.offset) {
        first.message = Cat(first.message, " (the cause may be on line ", line, ": ",
                            cause->problem.message, ")");
      }
      errors_.erase(cause);
    }
    result_.problems.push_back(std::move(first));
    for (LineError& error : errors_) result_.problems.push_back(std::move(error.problem));
  }

  const LineTable& lines_;
  const std::string_view text_;
  LineReader reader_;
  std::span<Token> tokens_;
  NodeArena arena_;
  BlockLinker linker_;
  LineContext context_;
  Recovered result_;
  std::vector<LineError> errors_;
  std::vector<Level> levels_ = {{{0, 0}, 0, false}};
  bool mixed_tabs_ = false;
  bool in_conflict_ = false;

  // The state of the previous line.
  Margin above_ = {};
  Block block_ = Block::kNone;
  bool block_is_leftover_ = false;
  bool after_error_ = false;

  // The state of the current line, which includes the blank lines above it.
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  std::optional<LineError> line_error_;
  // Whether line_error_ is more than an effect of the previous error.
  bool is_independent_ = false;
  bool opens_leftover_ = false;
};

}  // namespace

Recovered Recover(const LineTable& lines, Problem first, std::span<Token> tokens,
                  std::span<Node> nodes) {
  return Recovery(lines, tokens, nodes).Run(std::move(first));
}

}  // namespace tercet::python
