// Parses one file on the host.

#ifndef TERCET_ENGINE_PYTHON_PARSER_H_
#define TERCET_ENGINE_PYTHON_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/python/source.h"
#include "engine/python/tree.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet::python {

// Keeps every offset, and the count of tokens and nodes, within 32 bits.
inline constexpr size_t kMaxSourceBytes = size_t{256} << 20;

// What to return besides the errors.
struct Outputs {
  bool tokens = false;
  bool tree = false;
  bool dump = false;
};

struct ParsedFile {
  std::vector<SyntaxError> errors;
  uint32_t node_count = 0;
  std::optional<TokenColumns> tokens;  // Up to the lexer's error, if there is one.
  std::optional<TreeColumns> tree;     // Only without errors, like `dump`.
  std::string dump;
  // With tokens or a tree:
  std::vector<uint32_t> line_offsets;
  std::optional<std::string> recoded_text;
};

// Reuses its arenas from file to file. For one thread at a time.
class Parser {
 public:
  // `bytes` is the file's content, of at most kMaxSourceBytes.
  ParsedFile Parse(std::string bytes, Outputs outputs);

 private:
  // Uninitialised memory, so that the pages a file does not need stay untouched.
  template <typename T>
  struct Arena {
    void Reserve(size_t count) {
      if (count <= capacity) return;
      items.reset();
      items = std::make_unique_for_overwrite<T[]>(count);
      capacity = static_cast<uint32_t>(count);
    }
    std::span<T> used() const { return {items.get(), size}; }

    std::unique_ptr<T[]> items;
    uint32_t capacity = 0;
    uint32_t size = 0;
  };

  // Fills the arenas, and returns the error that CPython would report.
  std::optional<SyntaxError> Analyze(const std::string& text);

  Arena<Token> tokens_;
  Arena<Node> nodes_;
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSER_H_
