// The Python 3.15 lexer, for host and device: no allocation and no recursion.
// Include kernels/python/lex_file.h, which brings the methods' definitions.

#ifndef TERCET_KERNELS_PYTHON_LEXER_H_
#define TERCET_KERNELS_PYTHON_LEXER_H_

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/python/fault.h"
#include "kernels/python/token.h"

namespace tercet::python {

// CPython's limits.
inline constexpr int kMaxBrackets = 200;
inline constexpr int kMaxBlocks = 100;
inline constexpr int kMaxNestedStrings = 149;
inline constexpr int kMaxNestedFields = 3;
inline constexpr int kMaxIntDigits = 4300;

struct LexResult {
  // The last token is kEndMarker, or kError after a fault.
  uint32_t token_count;
  bool needs_host_check;  // Some token has that flag.
  Fault fault;
  // The state at a fault, which decides if it outranks an earlier syntax error.
  bool in_fstring;
  bool in_brackets;
  uint32_t bracket_offset;
};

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
  struct Indent {
    uint32_t column;      // With tab stops at 8.
    uint32_t alt_column;  // With tabs of width 1; the two must agree on order.
  };

  // Each takes the position to read from and returns the next. After a fault
  // that is `end_`, which ends every loop.
  TERCET_RULE const char* LineStart(const char* p);
  TERCET_RULE const char* SetIndent(const char* line, const char* p, Indent indent);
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
  TERCET_HD bool failed() const { return fault_.code != FaultCode::kNone; }

  TERCET_HD const char* Emit(TokenKind kind, const char* begin, const char* end,
                             uint8_t flags = 0) {
    if (next_ == last_) return Fail(FaultCode::kArenaFull, begin);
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
  Token* const last_;  // Kept for the closing token.
  uint8_t all_flags_ = 0;
  Fault fault_;
  int bracket_count_ = 0;
  int indent_count_ = 0;
  int string_count_ = 0;
  uint32_t brackets_[kMaxBrackets];
  Indent indents_[kMaxBlocks];
  OpenString strings_[kMaxNestedStrings];
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_LEXER_H_
