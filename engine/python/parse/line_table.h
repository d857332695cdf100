// Turns offsets into lines and columns.

#ifndef TERCET_ENGINE_PYTHON_PARSE_LINE_TABLE_H_
#define TERCET_ENGINE_PYTHON_PARSE_LINE_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/parse/source.h"

namespace tercet::python {

struct SyntaxError {
  int cell;    // A notebook's cell, from whose top `line` then counts; otherwise 0.
  int line;    // From 1.
  int column;  // From 1, in characters, like SyntaxError.offset.
  std::string message;
  std::string excerpt;  // The line, or of a long one the part around the column.
  int excerpt_column;
};

// The lines are found on first use, since most files never need them. One thread at a time may use
// it.
class LineTable {
 public:
  explicit LineTable(const Source& source) : source_(source) {}

  const Source& source() const { return source_; }
  std::string_view text() const { return source_.text; }
  // Where each line starts, then the text's size.
  const std::vector<uint32_t>& offsets() const;

  // Lines count from 1.
  int Line(uint32_t offset) const;
  uint32_t Begin(int line) const { return offsets()[line - 1]; }

  // The line number to show: in a notebook, it counts within the cell. The file's end is on its
  // last line.
  int ShownLine(uint32_t offset) const;
  SyntaxError Place(Problem problem) const;

 private:
  uint32_t Inside(uint32_t offset) const;
  Cell CellOf(int line) const;

  const Source& source_;
  mutable std::vector<uint32_t> offsets_;
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_LINE_TABLE_H_
