#include "engine/python/parse/broken_line.h"

#include <algorithm>
#include <string>

#include "kernels/python/lex_file.h"

namespace tercet::python {
namespace {

using enum TokenKind;

bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool IsHeaderWord(TokenKind kind) {
  return kind == kDef || kind == kClass || kind == kAsync || kind == kIf || kind == kElif ||
         kind == kWhile || kind == kFor || kind == kWith || kind == kExcept;
}

}  // namespace

Lexer LineReader::NewLexer(std::span<Token> room) const {
  return {text_.data(), static_cast<uint32_t>(text_.size()), room.data(),
          static_cast<uint32_t>(room.size())};
}

uint32_t LineReader::NextLine(uint32_t offset) const {
  return static_cast<uint32_t>(std::min(text_.find('\n', offset), text_.size() - 1) + 1);
}

std::optional<Margin> LineReader::NextMargin(uint32_t offset) const {
  while (offset < text_.size()) {
    Token none;
    Lexer lexer = NewLexer({&none, 1});
    Margin margin = lexer.ReadMargin(offset);
    if (lexer.failed()) margin.begin = margin.end = lexer.fault().offset;  // Read will meet it too.
    if (!IsOneOf(text_[margin.end], "#\n")) return margin;
    offset = NextLine(margin.end);
  }
  return std::nullopt;
}

LineReader::RowPrefix LineReader::LexRowPrefix(uint32_t offset) const {
  RowPrefix row;
  Lexer lexer = NewLexer(row.tokens);
  lexer.AllowOuterBrackets();
  lexer.AllowOverflow();
  lexer.GiveUpAfter(offset + 300);
  row.end = lexer.ReadRow(offset);
  row.count = std::min<uint32_t>(lexer.token_count(), std::size(row.tokens) - 1);
  row.failed = lexer.failed();
  if (row.failed) row.end = NextLine(std::max(offset, lexer.fault().offset));
  return row;
}

// Trailing blanks and a comment are ignored.
bool LineReader::EndsInColon(uint32_t begin, uint32_t end) const {
  std::string_view row = text_.substr(begin, end - begin);
  row = row.substr(0, row.rfind(" #"));
  const size_t last = row.find_last_not_of(" \t\n");
  return last != std::string_view::npos && row[last] == ':';
}

// Whether a row looks like prose. Code has two names in a row only after a soft keyword.
bool LineReader::IsProse(const RowPrefix& row) const {
  for (uint32_t i = 0; i + 1 < row.count; ++i) {
    if (!row.Is(i, kName) || !row.Is(i + 1, kName)) continue;
    const std::string_view word =
        text_.substr(row.tokens[i].begin, row.tokens[i].end - row.tokens[i].begin);
    if (word != "match" && word != "case" && word != "type" && word != "print") return true;
  }
  return row.failed;
}

// Whether the row begins with what can never stand inside brackets.
bool LineReader::StartsStatement(uint32_t offset) const {
  const char* const word = text_.data() + offset;
  const char* const end = text_.data() + text_.size();
  const int64_t length = SkipAsciiName(word, end) - word;
  if (length == 0) return false;
  switch (NameKind(word, length, end)) {
    case kAsync: return StartsWith(word, "async def ") || StartsWith(word, "async with ");
    case kAssert:
    case kBreak:
    case kClass:
    case kContinue:
    case kDef:
    case kDel:
    case kElif:
    case kExcept:
    case kFinally:
    case kGlobal:
    case kImport:
    case kNonlocal:
    case kPass:
    case kRaise:
    case kReturn:
    case kTry:
    case kWhile:
    case kWith: return true;
    default: return false;
  }
}

bool LineReader::IsOutdented(const Margin& next, const Margin& line) const {
  return next.indent.column <= line.indent.column && !IsOneOf(text_[next.end], ")]}");
}

// Whether the triple quotes that close a string were rather meant to open the next one.
bool LineReader::OpensString(uint32_t quotes) const {
  const size_t last = text_.find_last_not_of(" \t\nrRfFbB", quotes - 1);
  const bool alone = last != std::string_view::npos &&
                     text_.substr(last, quotes - last).find('\n') != std::string_view::npos;
  RowPrefix row = LexRowPrefix(quotes + 3);
  if (row.Is(0, kName)) return true;
  if (row.count > 0 && IsProse(row)) return true;
  if (last == std::string_view::npos || !IsOneOf(text_[last], alone ? ":(," : "=(,")) return false;
  // The quotes stand where a string could begin, so the next few rows decide.
  for (int rows = 0; rows < 3 && !row.failed; ++rows) {
    const std::optional<Margin> next = NextMargin(row.end);
    if (!next) return false;
    row = LexRowPrefix(next->end);
    if (IsProse(row)) return true;
    if (row.Is(0, kDef) || row.Is(0, kClass) || row.Is(0, kAt)) return false;
    if (row.Is(0, kString) && (row.tokens[0].flags & kTriple) != 0) return text_[last] == ':';
  }
  return row.failed;
}

// Finds the start of a triple-quoted string that lacks its closing quotes, and has swallowed code.
// If the fault is inside a well-formed string, it moves `resume` past that string.
std::optional<uint32_t> LineReader::FindUnclosedString(std::span<const Token> row,
                                                       const Fault& fault, uint32_t& resume) const {
  const auto runs_away = [&](uint32_t begin, uint32_t quotes) {
    return text_.substr(begin, quotes - begin).find('\n') != std::string_view::npos &&
           OpensString(quotes);
  };
  const Token* outermost = nullptr;
  int open = 0;
  for (const Token& token : row) {
    if ((token.kind == kFStringStart || token.kind == kTStringStart) && open++ == 0)
      outermost = &token;
    const bool closes = (token.kind == kFStringEnd || token.kind == kTStringEnd) && --open == 0;
    const Token* start =
        closes ? outermost : (open == 0 && token.kind == kString ? &token : nullptr);
    if (start != nullptr && (start->flags & kTriple) != 0 && runs_away(start->begin, token.end - 3))
      return start->begin;
  }
  if (open == 0)
    return fault.code == FaultCode::kOpenTripleString ? std::optional(fault.offset) : std::nullopt;
  if ((outermost->flags & kTriple) == 0) {
    resume = NextLine(outermost->begin) - 1;
    return std::nullopt;
  }
  const size_t quotes = text_.find(text_.substr(outermost->end - 3, 3), outermost->end);
  if (quotes == std::string_view::npos || runs_away(outermost->begin, quotes))
    return outermost->begin;
  resume = static_cast<uint32_t>(quotes + 3);
  return std::nullopt;
}

// Finds the first line in the string that looks like code, indented no more than `line`.
uint32_t LineReader::EndOfUnclosedString(uint32_t begin, const Margin& line) const {
  const std::string_view quotes = text_.substr(text_.find_first_of("\"'", begin), 3);
  for (std::optional<Margin> next = NextMargin(NextLine(begin)); next;
       next = NextMargin(NextLine(next->end))) {
    const std::string_view physical = text_.substr(next->end, NextLine(next->end) - next->end);
    if (physical.find(quotes) != std::string_view::npos) return next->begin;
    if (next->indent.column > line.indent.column) continue;
    const RowPrefix row = LexRowPrefix(next->end);
    const bool named =
        row.Is(1, kName) && (row.Is(2, kLPar) || row.Is(2, kColon) || row.Is(2, kLSqb));
    if (((row.Is(0, kDef) || row.Is(0, kClass)) && named) || (row.Is(0, kAsync) && row.Is(1, kDef)))
      return next->begin;
    if (IsProse(row)) continue;
    if (row.Is(0, kAt) && row.Is(1, kName)) return next->begin;
    const bool outside = next->indent.column < line.indent.column || line.indent.column == 0;
    const bool header = row.count > 0 && (IsHeaderWord(row.tokens[0].kind) || row.Is(0, kTry)) &&
                        EndsInColon(next->end, row.end);
    const bool import = row.Is(0, kImport) ||
                        (row.Is(0, kFrom) && physical.find(" import ") != std::string_view::npos);
    if (outside && (header || import || (row.Is(0, kName) && row.Is(1, kEqual))))
      return next->begin;
  }
  return static_cast<uint32_t>(text_.size());
}

// The end of a line that cannot be lexed: the rest of the row from `resume`, and the rows that seem
// to continue it.
uint32_t LineReader::EndAfterFault(uint32_t resume, const Margin& line) const {
  const RowPrefix start = LexRowPrefix(line.end);
  const bool header = start.count > 0 && IsHeaderWord(start.tokens[0].kind);
  for (uint32_t begin = line.end, end = LexRowPrefix(resume).end;;) {
    const std::optional<Margin> next = NextMargin(end);
    if (!next || IsOutdented(*next, line) || StartsStatement(next->end)) return end;
    if (EndsInColon(begin, end) && (header || begin == line.end)) return end;
    // A string that opens a row is a docstring, which must have its own check.
    if (header && IsOneOf(text_[next->end], "\"'") && IsTripleQuote(&text_[next->end])) return end;
    begin = next->end;
    end = LexRowPrefix(begin).end;
  }
}

std::optional<uint32_t> LineReader::EndOfUnopenedString(const Margin& margin) {
  if (margin.end < searched_) return std::nullopt;
  for (std::optional<Margin> next = margin; next; next = NextMargin(searched_)) {
    searched_ = NextLine(next->end);
    const std::string_view physical = text_.substr(next->end, searched_ - next->end);
    const bool defines = physical.starts_with("def ") || physical.starts_with("class ") ||
                         physical.starts_with("async def ");
    if (defines && next->indent.column <= margin.indent.column && !IsProse(LexRowPrefix(next->end)))
      return std::nullopt;
    const size_t quotes = std::min(physical.find(R"(""")"), physical.find("'''"));
    if (quotes == std::string_view::npos) continue;
    // Closing quotes must end their line, and stand where no string would begin.
    const size_t last = text_.find_last_not_of(" \t\nrRfFbB", next->end + quotes - 1);
    if (physical.find_first_not_of(" \t\n", quotes + 3) != std::string_view::npos ||
        last == std::string_view::npos || last < margin.end || IsOneOf(text_[last], "=(,[{+:"))
      return std::nullopt;
    const std::optional<Margin> after = NextMargin(searched_);
    return after && IsProse(LexRowPrefix(after->end)) ? std::nullopt : std::optional(searched_);
  }
  return std::nullopt;
}

LogicalLine LineReader::Read(const Margin& margin, std::span<Token> room) {
  Lexer lexer = NewLexer(room.first(room.size() - 1));
  LogicalLine line = {};
  const auto stop = [&](Fault fault, uint32_t end) {
    line.token_count = std::min<uint32_t>(lexer.token_count(), room.size() - 2);
    room[line.token_count] =
        room[line.token_count + 1] = {fault.offset, fault.offset, kError, 0, 0};
    return LogicalLine{line.token_count + 1, end, fault, line.open_bracket, line.cut};
  };
  for (uint32_t at = margin.end;;) {
    const uint32_t before = lexer.token_count();
    const uint32_t end = lexer.ReadRow(at);
    if (lexer.depth() == 0 && !lexer.failed()) lexer.AddNewline(end);
    const Fault fault = lexer.fault();
    if (fault.code == FaultCode::kArenaFull) return stop(fault, end);
    uint32_t resume =
        fault.code == FaultCode::kOpenString ? NextLine(fault.offset) - 1 : fault.offset + 1;
    const std::span<const Token> row = room.subspan(before, lexer.token_count() - before);
    if (const std::optional<uint32_t> begin = FindUnclosedString(row, fault, resume))
      return stop({FaultCode::kOpenTripleString, *begin, 0}, EndOfUnclosedString(*begin, margin));
    if (lexer.failed()) return stop(fault, EndAfterFault(resume, margin));
    if (lexer.depth() == 0) return {lexer.token_count(), end, {}, {}, 0};

    const std::optional<Margin> next = NextMargin(end);
    const bool certain = !next || StartsStatement(next->end);
    const bool block = IsHeaderWord(room[0].kind) && room[lexer.token_count() - 1].kind == kColon;
    if (line.cut == 0 && (certain || block || IsOutdented(*next, margin))) {
      line.cut = end;
      line.open_bracket = {FaultCode::kOpenBracket, lexer.innermost_bracket(), 0};
    }
    if (line.cut != 0) budget_ -= end - at;
    if (!next || certain || (line.cut != 0 && budget_ < 0))
      return stop(line.open_bracket, line.cut);
    at = next->end;
  }
}

}  // namespace tercet::python
