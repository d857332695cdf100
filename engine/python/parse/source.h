// Turns a file's bytes into the text that CPython would tokenize.

#ifndef TERCET_ENGINE_PYTHON_PARSE_SOURCE_H_
#define TERCET_ENGINE_PYTHON_PARSE_SOURCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::python {

// A mistake, at a byte of the decoded text.
struct Problem {
  uint32_t offset;
  std::string message;
};

// The values are those of tercet.v1.SourceFormat.
enum class Format : uint8_t { kPython = 1, kNotebook, kIPython };

// A notebook's code cell.
struct Cell {
  int number;  // From 1, among cells of every type.
  int line;    // The cell's first line in the decoded text.
};

struct Source {
  // UTF-8 with no BOM or NUL. Every line ends in "\n", the last one too.
  std::string text;
  bool recoded = false;  // `text` differs from the file in more than a final newline.
  // Why CPython could not decode the file. `text` is then a repaired copy.
  std::optional<Problem> problem;
  std::vector<Cell> cells;
};

// Takes `source.text` as the file's bytes, and decodes them in place.
void Decode(Source& source);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_SOURCE_H_
