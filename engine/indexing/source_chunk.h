// The pieces that files are cut into.

#ifndef TERCET_ENGINE_INDEXING_SOURCE_CHUNK_H_
#define TERCET_ENGINE_INDEXING_SOURCE_CHUNK_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tercet::indexing {

// A piece of a file in any language.
struct SourceChunk {
  std::string_view kind;   // A string literal, such as "function".
  std::string name;        // Qualified. Empty for code at the top of a file.
  std::string impl;        // In Rust: the header of the `impl` that it is in.
  bool is_filler = false;  // It is what lies between definitions.
  bool continues = false;  // It is a later part of the definition before it.
  std::string_view text;
  int cell = 0;  // In a notebook. Lines then count from the top of the cell.
  int line = 0;
  int end_line = 0;
};

// Cuts stretches of a text into chunks of whole lines, each small enough to embed.
class LineCutter {
 public:
  explicit LineCutter(std::string_view text) : text_(text) {}

  // Adds the text from the last call's end to `end`, as one or more chunks like `model`.
  void CutTo(size_t end, SourceChunk model);
  std::vector<SourceChunk> Take() { return std::move(chunks_); }

 private:
  int LineAt(size_t offset);

  const std::string_view text_;
  size_t at_ = 0;
  size_t counted_ = 0;  // `line_` is the line of this offset.
  int line_ = 1;
  std::vector<SourceChunk> chunks_;
};

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_SOURCE_CHUNK_H_
