// Tokens and trees as they leave the engine: columns, laid out as tercet.v1 describes.

#ifndef TERCET_ENGINE_PYTHON_PARSE_TREE_H_
#define TERCET_ENGINE_PYTHON_PARSE_TREE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/parse/syntax.h"

namespace tercet::python {

// Columns are strings so that they move into a reply with no copy.
struct TokenColumns {
  std::string kinds;   // uint8
  std::string begins;  // uint32
  std::string ends;    // uint32
};

struct TreeColumns {
  std::string kinds;       // uint8
  std::string fields;      // uint8
  std::string tags;        // uint8
  std::string sizes;       // uint32
  std::string begins;      // uint32
  std::string ends;        // uint32
  std::string value_ends;  // uint32
  std::string values;
};

// The tokens of Python's `tokenize`: those of the lexer, with COMMENT and NL between them.
TokenColumns ExportTokens(std::string_view text, std::span<const Token> tokens);

// Nothing may read `syntax` afterwards: a large file's tokens and nodes are released as the columns
// grow, so that both are never held in full.
TreeColumns ExportTree(Syntax syntax);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_TREE_H_
