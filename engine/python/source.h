// Turns a file's bytes into the text that CPython would tokenize.

#ifndef TERCET_ENGINE_PYTHON_SOURCE_H_
#define TERCET_ENGINE_PYTHON_SOURCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::python {

struct SyntaxError {
  int line;    // From 1.
  int column;  // From 1, in characters, like SyntaxError.offset.
  std::string message;
};

struct Source {
  // UTF-8 with no BOM or NUL. Every line ends in "\n", the last one too.
  std::string text;
  bool recoded = false;  // `text` differs from the file in more than a final newline.
};

// Takes `source.text` as the file's bytes, and decodes them in place.
std::optional<SyntaxError> Decode(Source& source);

// The error at byte `offset` of `text`.
SyntaxError ErrorAt(std::string_view text, size_t offset, std::string message);

// The offset at which each line starts, and the text's size if it ends in a newline.
std::vector<uint32_t> LineOffsets(std::string_view text);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_SOURCE_H_
