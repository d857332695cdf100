// The Python 3.15 lexer, for host and device: no allocation and no recursion.
// Include kernels/python/lex_file.h, which brings the methods' definitions.

#ifndef TERCET_KERNELS_PYTHON_LEXER_H_
#define TERCET_KERNELS_PYTHON_LEXER_H_

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/python/fault.h"
#include "kernels/python/indent_stack.h"
#include "kernels/python/token.h"

namespace tercet::python {

// CPython's limits.
inline constexpr int kMaxBrackets = 200;
inline constexpr int kMaxNestedStrings = 149;
inline constexpr int kMaxNestedFields = 3;
inline constexpr int kMaxIntDigits = 4300;

struct LexResult {
  // The last token is kEndMarker, or kError after a fault.
  uint32_t token_count;
  bool needs_host_check;  // Some token has kNeedsHostCheck.
  Fault fault;
  // The lexer's state at a fault, which decides whether that outranks an earlier syntax error.
  bool in_fstring;
  bool in_brackets;
  uint32_t bracket_offset;
};

// The blanks before a logical line's first token.
struct Margin {
  uint32_t begin;
  uint32_t end;
  Indent indent;
};

// Either call Run once, or read the text a row at a time. A row is a physical line, plus any
// further lines that its strings and backslashes span. So no string is open between rows, and only
// brackets join rows into logical lines.
class Lexer {
 public:
  // `text` is UTF-8 with no NUL and no CR. It is empty or ends in a newline,
  // and text[size] is NUL. `capacity` is at least 1.
  TERCET_HD Lexer(const char* text, uint32_t size, Token* tokens, uint32_t capacity)
      : text_(text),
        end_(text + size),
        tokens_(tokens),
        next_(tokens),
        last_(tokens + capacity - 1) {}

  TERCET_RULE LexResult Run();

  // Adds the tokens from `offset` to the row's end, with no NEWLINE or INDENT. Returns
  // where the next row begins; after a fault, the text's size.
  TERCET_RULE uint32_t ReadRow(uint32_t offset);
  // Reads the indentation of the row at `offset`. The row has no code if that ends at `#` or a
  // newline.
  TERCET_RULE Margin ReadMargin(uint32_t offset);

  // Makes it no fault to close a bracket that was opened before the first row that is read.
  TERCET_HD void AllowOuterBrackets() { allows_outer_brackets_ = true; }
  // Tokens past the capacity are counted and dropped.
  TERCET_HD void AllowOverflow() { allows_overflow_ = true; }
  // Makes it a fault (kGaveUp) for backslashes or an f-string's field to carry a row past `offset`.
  // Otherwise every guessed start within one long row would scan all the rest of that row.
  TERCET_HD void GiveUpAfter(uint32_t offset) { give_up_ = offset; }
  TERCET_HD void AddNewline(uint32_t end) {
    Emit(TokenKind::kNewline, text_ + end - 1, text_ + end);
  }

  TERCET_HD bool failed() const { return fault_.code != FaultCode::kNone; }
  TERCET_HD const Fault& fault() const { return fault_; }
  TERCET_HD uint32_t token_count() const {
    return static_cast<uint32_t>(next_ - tokens_) + dropped_;
  }
  // Brackets opened, less brackets closed.
  TERCET_HD int depth() const { return bracket_count_ - outer_brackets_closed_; }
  TERCET_HD uint32_t innermost_bracket() const {
    return bracket_count_ > 0 ? brackets_[bracket_count_ - 1] : 0;
  }
  TERCET_HD bool needs_host_check() const { return (all_flags_ & kNeedsHostCheck) != 0; }

 private:
  // An f-string or t-string that is open.
  struct OpenString {
    uint32_t begin;
    int16_t braces;  // Brackets open inside it.
    int8_t fields;   // Replacement fields open inside it.
    char quote;
    uint8_t flags;
    bool is_template;
    bool in_spec;
  };

  // Each of these takes the position to read from, and returns the next position. After a fault
  // they return `end_`, which ends every loop.
  TERCET_RULE const char* LineStart(const char* p);
  TERCET_RULE const char* Tokens(const char* p);
  TERCET_RULE const char* Continuation(const char* p);
  TERCET_RULE const char* Name(const char* p);
  TERCET_RULE const char* Operator(const char* p);
  TERCET_RULE const char* Open(const char* p, TokenKind kind);
  TERCET_RULE const char* Close(const char* p, TokenKind kind, char opener);
  TERCET_RULE const char* Number(const char* p);
  TERCET_RULE const char* RadixNumber(const char* begin);
  TERCET_RULE const char* EndNumber(const char* begin, const char* p, uint8_t flags);
  TERCET_RULE const char* PrefixedString(const char* begin, const char* quote);
  TERCET_RULE const char* String(const char* begin, const char* quote, uint8_t flags);
  TERCET_RULE const char* StartFString(const char* begin, const char* quote, uint8_t flags,
                                       bool is_template);
  TERCET_RULE const char* FStringText(const char* p);
  TERCET_RULE const char* FStringPiece(const char* begin, bool& at_field);

  // Whether the innermost bracket is the brace of a replacement field.
  TERCET_HD bool AtFieldLevel() const {
    return string_count_ > 0 &&
           strings_[string_count_ - 1].braces == strings_[string_count_ - 1].fields;
  }
  TERCET_HD uint32_t Offset(const char* p) const { return static_cast<uint32_t>(p - text_); }

  TERCET_INLINE const char* Emit(TokenKind kind, const char* begin, const char* end,
                                 uint8_t flags = 0) {
    if (next_ == last_) [[unlikely]] {
      ++dropped_;
      return allows_overflow_ ? end : Fail(FaultCode::kArenaFull, begin);
    }
    *next_++ = {Offset(begin), Offset(end), kind, flags, 0};
    all_flags_ |= flags;
    return end;
  }
  TERCET_HD const char* Fail(FaultCode code, const char* at, uint32_t detail = 0) {
    if (!failed()) fault_ = {code, Offset(at), detail};
    return end_;
  }

  const char* const text_;
  const char* const end_;
  Token* const tokens_;
  Token* next_;
  Token* const last_;  // This slot is reserved for the final token.
  uint32_t dropped_ = 0;
  uint32_t give_up_ = ~uint32_t{0};
  uint8_t all_flags_ = 0;
  bool by_rows_ = false;
  bool allows_outer_brackets_ = false;
  bool allows_overflow_ = false;
  Fault fault_;
  int bracket_count_ = 0;
  int outer_brackets_closed_ = 0;
  int string_count_ = 0;
  uint32_t brackets_[kMaxBrackets];
  IndentStack indents_;
  OpenString strings_[kMaxNestedStrings];
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LEXER_H_
