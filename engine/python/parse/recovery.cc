#include "engine/python/parse/recovery.h"

#include <algorithm>
#include <string>
#include <utility>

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
struct Finding {
  Problem problem;
  uint32_t begin;  // The lines that it accounts for.
  uint32_t end;
  bool swallows;  // CPython may take the text below it for something else.
  bool python2;
  bool explains;  // Its message says more than CPython's for the same line.
};

// What a broken line was meant to be, and the field that its Error stands in.
struct Shape {
  LineKind kind;
  Field field;
};

Shape ShapeOf(const Token* first) {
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
    Layout(linker_.Dedent(), size);
    Settle();
    arena_.Add(NodeKind::kModule, 0, 0, size);
    tokens_[result_.token_count++] = {size, size, kEndMarker, 0, 0};
    result_.node_count = arena_.size();
    result_.needs_nodes = arena_.full();
    Merge(std::move(first));
    return std::move(result_);
  }

 private:
  enum class Block : uint8_t { kNone, kMaybe, kRequired };
  struct Level {
    Indent indent;
    uint32_t alias;  // Another column that has been taken for it.
    bool suspect;    // It may be the rest of a broken statement, so its errors are not news.
  };

  // Git's markers are passed over like comments, so that the blocks around them stay whole.
  bool SkipConflictMarker(const Margin& margin) {
    const std::string_view start = text_.substr(margin.end, 7);
    if (margin.indent.column > 0 ||
        (start != "<<<<<<<" && start != "|||||||" && start != "=======" && start != ">>>>>>>"))
      return false;
    begin_ = std::exchange(end_, static_cast<uint32_t>(text_.find('\n', margin.end) + 1));
    found_ = {{margin.end, "this is the marker of a merge conflict"}, 0, 0, true, false, true};
    news_ = !std::exchange(in_conflict_, start != ">>>>>>>");
    Settle();
    return true;
  }

  // A simple statement that has lost its indentation would close blocks that go on below it.
  // Such a line is put back at the level of the next.
  Margin Realign(const Margin& margin, const LogicalLine& read, std::span<const Token> tokens) {
    const bool simple = read.fault.code == FaultCode::kNone &&
                        ShapeOf(tokens.data()).kind == LineKind::kBroken &&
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
    found_ = {{margin.end, "this line is indented less than its block"}, 0, 0, true};
    news_ = !after_error_;
    return {margin.begin, margin.end, next->indent};
  }

  void AddLine(Margin margin) {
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
    const Shape shape = ShapeOf(tokens.data());
    const bool stray = shape.kind > LineKind::kBroken && linker_.latest() == LineKind::kSimple;
    // The linker has begun such a clause, so the line must stay one.
    const bool clause = shape.kind > LineKind::kBroken && !stray;
    if (!(stray && after_broken)) Layout(link, margin.end);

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
      news_ = !after_error_;
      found_ = {{margin.end, Cat("this text ends in triple quotes on line ",
                                 lines_.ShownLine(end_ - 1), ", but none open it")},
                0,
                0,
                true};
    } else if (faulty) {
      Blame(read, tokens, line, check);
    }
    if (faulty || stray) {
      arena_.Truncate(mark);
      const bool shapeless = stray || unopened || (context_.under_match && !clause);
      line = KeepShape(shapeless ? Shape{LineKind::kBroken, Field::kNone} : shape, tokens.data(),
                       margin);
      const TokenKind last = tokens.size() > 1 ? tokens[tokens.size() - 2].kind : kError;
      suspect_block_ = line.kind == LineKind::kBroken && last != kColon;
      block_ = line.kind == LineKind::kDecorator ? Block::kNone : Block::kMaybe;
    } else {
      result_.token_count += read.token_count;
      context_.barry_as_flufl = line.barry_as_flufl;
      suspect_block_ = false;
      // A definition that parses is no leftover, whatever block it is in.
      if (line.kind >= LineKind::kDef && line.kind <= LineKind::kClass)
        levels_.back().suspect = false;
      block_ = line.opens_block ? Block::kRequired : Block::kNone;
    }
    Layout(linker_.AfterLine(line, margin.end), margin.end);
    above_ = margin;
    Settle();
  }

  // Chooses the one error of a line that does not parse.
  void Blame(const LogicalLine& read, std::span<const Token> tokens, const Line& line,
             const HostCheck& check) {
    const Token* stop = line.fault.code == FaultCode::kNone ? &tokens.back() : line.next;
    const bool unlexed = read.fault.code != FaultCode::kNone;
    Fault fault = unlexed ? read.fault : line.fault;
    // With a grammar fault on the way to it, a later lexer fault is not this statement's.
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
    news_ = old.has_value() || !(leftover && after_error_);
    if (const std::optional<BadToken>& bad = check.name ? check.name : check.literal;
        bad && !unlexed) {
      found_ = {bad->problem};
    } else if (old) {
      found_ = {{stop->kind == kError ? fault.offset : line.fault.offset, *std::move(old)},
                0,
                0,
                false,
                true,
                true};
    } else {
      found_ = {Describe(lines_, fault), 0, 0, unlexed};
    }
  }

  // Puts an Error in the place of what does not parse, and keeps a definition's name.
  Line KeepShape(Shape shape, const Token* first, const Margin& margin) {
    const auto end =
        std::max(margin.end, static_cast<uint32_t>(text_.find_last_not_of(" \t\n", end_ - 1) + 1));
    const auto leaf = [&](NodeKind kind, Field field, uint32_t from, uint32_t to) {
      arena_.Add(kind, arena_.size(), from, to);
      arena_.back().field = field;
    };
    uint32_t begin = margin.end;
    if (shape.kind >= LineKind::kDef && shape.kind <= LineKind::kClass) {
      const Token& name = first[shape.kind == LineKind::kAsyncDef ? 2 : 1];
      leaf(NodeKind::kIdentifier, Field::kName, name.begin, name.end);
      begin = name.end;
    }
    if (shape.kind != LineKind::kBroken)
      leaf(NodeKind::kError, shape.field, begin, std::max(begin, end));
    return {shape.kind, false, false, std::max(begin, end), nullptr, {}};
  }

  void SetIndent(const Margin& margin) {
    const uint32_t column = margin.indent.column;
    const auto fits = [&](const Level& level) {
      return column == level.indent.column || column == level.alias;
    };
    const bool expected = block_ != Block::kNone && column > above_.indent.column;
    if (expected || (column > levels_.back().indent.column && !fits(levels_.back())))
      return OpenBlock(margin, expected);
    if (block_ == Block::kRequired) Layout(FaultCode::kMissingBlock, margin.end, above_.end);
    // A column between two levels is taken for the nearer.
    while (!fits(levels_.back()) && column < levels_.back().indent.column) {
      const uint32_t outer = levels_[levels_.size() - 2].indent.column;
      if (column > outer && !fits(levels_[levels_.size() - 2]) &&
          2 * column >= outer + levels_.back().indent.column)
        break;
      Layout(linker_.Dedent(), margin.end);
      levels_.pop_back();
    }
    Level& level = levels_.back();
    if (!fits(level)) {
      Layout(FaultCode::kBadDedent, margin.end);
      if (margin.end < text_.size()) level.alias = column;
    } else if (column == level.indent.column &&
               margin.indent.alt_column != level.indent.alt_column) {
      MixedTabs(margin);
    }
  }

  void OpenBlock(const Margin& margin, bool expected) {
    if (levels_.size() >= kMaxBlocks) return Layout(FaultCode::kBlocksTooDeep, margin.end);
    if (!expected) {
      Layout(FaultCode::kUnexpectedIndent, margin.end);
      linker_.Restart(margin.end);
      linker_.AfterLine({LineKind::kBroken, true, false, margin.end, nullptr, {}}, margin.end);
    } else if (margin.indent.alt_column <= above_.indent.alt_column) {
      MixedTabs(margin);
    }
    levels_.push_back({margin.indent, margin.indent.column,
                       levels_.back().suspect || !expected || suspect_block_});
    opens_suspect_ = !expected && !levels_[levels_.size() - 2].suspect;
    linker_.Indent();
  }

  // One setting of an editor causes them all, so only the first is reported.
  void MixedTabs(const Margin& margin) {
    if (!std::exchange(mixed_tabs_, true)) Layout(FaultCode::kMixedTabs, margin.end);
  }

  // An error in how lines fit together. Right after another error, it is taken for its effect.
  void Layout(FaultCode code, uint32_t offset, uint32_t detail = 0) {
    if (code == FaultCode::kNone || found_) return;
    found_ = {Describe(lines_, {code, offset, detail})};
    news_ = !after_error_ || code == FaultCode::kMissingBlock;
  }

  // Ends a line, which gives at most one error.
  void Settle() {
    const bool suspect = levels_.back().suspect && !std::exchange(opens_suspect_, false);
    after_error_ = found_.has_value() || levels_.back().suspect;
    if (!found_) return;
    Finding finding = *std::move(found_);
    found_.reset();
    result_.python2 = result_.python2 || finding.python2;
    if (!findings_.empty() && (!news_ || suspect)) {
      if (result_.omitted > 0) return;
      findings_.back().end = end_;
      findings_.back().swallows = findings_.back().swallows || finding.swallows;
    } else if (findings_.size() == kMaxErrors - 1) {
      ++result_.omitted;
    } else {
      finding.begin = begin_;
      finding.end = end_;
      findings_.push_back(std::move(finding));
    }
  }

  // Puts CPython's error first, in the place of the finding that caused it.
  void Merge(Problem first) {
    auto cause = std::ranges::find_if(findings_, [&](const Finding& f) {
      return f.begin <= first.offset && first.offset < f.end;
    });
    if (cause == findings_.end()) {
      for (auto f = findings_.begin(); f != findings_.end() && f->begin <= first.offset; ++f) {
        if (f->swallows) cause = f;
      }
    }
    if (cause != findings_.end()) {
      const int line = lines_.ShownLine(cause->problem.offset);
      if (line == lines_.ShownLine(first.offset)) {
        if (cause->explains) first.message = cause->problem.message;
      } else if (cause->problem.message == first.message) {
        first.message = Cat(first.message, " (the one left open may be on line ", line, ")");
      } else if (cause->problem.offset < first.offset) {
        first.message = Cat(first.message, " (the cause may be on line ", line, ": ",
                            cause->problem.message, ")");
      }
      findings_.erase(cause);
    }
    result_.problems.push_back(std::move(first));
    for (Finding& finding : findings_) result_.problems.push_back(std::move(finding.problem));
  }

  const LineTable& lines_;
  const std::string_view text_;
  LineReader reader_;
  std::span<Token> tokens_;
  NodeArena arena_;
  BlockLinker linker_;
  LineContext context_;
  Recovered result_;
  std::vector<Finding> findings_;
  std::vector<Level> levels_ = {{{0, 0}, 0, false}};
  bool mixed_tabs_ = false;
  bool in_conflict_ = false;

  // Of the line above.
  Margin above_ = {};
  Block block_ = Block::kNone;
  bool suspect_block_ = false;
  bool after_error_ = false;

  // Of this line, with the blank ones above it.
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  std::optional<Finding> found_;
  bool news_ = false;
  bool opens_suspect_ = false;
};

}  // namespace

Recovered Recover(const LineTable& lines, Problem first, std::span<Token> tokens,
                  std::span<Node> nodes) {
  return Recovery(lines, tokens, nodes).Run(std::move(first));
}

}  // namespace tercet::python
