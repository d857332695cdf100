// Guesses where broken code was meant to end, from how the text around it looks.

#ifndef TERCET_ENGINE_PYTHON_PARSE_BROKEN_LINE_H_
#define TERCET_ENGINE_PYTHON_PARSE_BROKEN_LINE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kernels/python/lexer.h"

namespace tercet::python {

// One logical line of a file that has errors.
struct LogicalLine {
  // The tokens end in a NEWLINE or, if the line cannot be lexed to its end, in kError.
  uint32_t token_count;
  uint32_t end;  // Where the next line begins.
  Fault fault;
  // Set if a bracket was still open at a line that looks like a new statement. `cut` is where that
  // line begins.
  Fault open_bracket;
  uint32_t cut;
};

class LineReader {
 public:
  explicit LineReader(std::string_view text)
      : text_(text), budget_(4 * static_cast<int64_t>(text.size()) + 4096) {}

  // The indentation of the next line with code at or after `offset`, or nullopt at the text's end.
  std::optional<Margin> NextMargin(uint32_t offset) const;

  // Writes the line's tokens into `room`, which has space for at least 4.
  LogicalLine Read(const Margin& margin, std::span<Token> room);

  // Call it for a line that does not parse. If that is the text of a string that lost its opening
  // triple quotes, it returns the end of the line with the closing ones.
  std::optional<uint32_t> EndOfUnopenedString(const Margin& margin);

 private:
  // The first tokens of a physical line, lexed without regard to the text above it.
  struct RowPrefix {
    Token tokens[32];
    uint32_t count;
    uint32_t end;
    bool failed;
    bool Is(uint32_t index, TokenKind kind) const {
      return index < count && tokens[index].kind == kind;
    }
  };

  Lexer NewLexer(std::span<Token> room) const;
  RowPrefix LexRowPrefix(uint32_t offset) const;
  uint32_t NextLine(uint32_t offset) const;
  bool EndsInColon(uint32_t begin, uint32_t end) const;
  bool IsProse(const RowPrefix& row) const;
  bool StartsStatement(uint32_t offset) const;
  bool IsOutdented(const Margin& next, const Margin& line) const;
  bool OpensString(uint32_t quotes) const;
  std::optional<uint32_t> FindUnclosedString(std::span<const Token> row, const Fault& fault,
                                             uint32_t& resume) const;
  uint32_t EndOfUnclosedString(uint32_t begin, const Margin& line) const;
  uint32_t EndAfterFault(uint32_t resume, const Margin& line) const;

  std::string_view text_;
  uint32_t searched_ = 0;  // No unopened string ends before this.
  int64_t budget_;         // Bytes that may be lexed past a cut, which keeps the time linear.
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_BROKEN_LINE_H_
