// A rough lexer for code in Python, Rust or the like. An item has no declared language and may be a
// fragment, so the lexer accepts any text.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_CODE_TOKENS_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_CODE_TOKENS_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace tercet {

struct CodeToken {
  enum Kind : uint8_t { kName, kKeyword, kNumber, kString, kSymbol };

  Kind kind;
  std::string_view text;
  bool begins_line;
};

// Comments and docstrings are left out.
std::vector<CodeToken> CodeTokens(std::string_view text);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_CODE_TOKENS_H_
