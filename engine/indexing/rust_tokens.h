// A lexer for Rust, just exact enough to find where items begin and end.

#ifndef TERCET_ENGINE_INDEXING_RUST_TOKENS_H_
#define TERCET_ENGINE_INDEXING_RUST_TOKENS_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace tercet::indexing {

struct RustToken {
  enum Kind : uint8_t { kWord, kLiteral, kSymbol, kOpen };

  Kind kind;
  uint32_t begin;
  uint32_t end;
  uint32_t comments_begin;  // Where the comments that describe it begin, or else `begin`.
  uint32_t comments_end;    // Where a comment after it on its line ends, or else `end`.
  // The index of the token itself or, for an opening bracket, of the last token that it spans.
  uint32_t last;
};

// It accepts any text. A symbol is one character, or "->". A lifetime counts as a literal.
std::vector<RustToken> RustTokens(std::string_view text);

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_RUST_TOKENS_H_
