#include "engine/python/parse/line_table.h"

#include <algorithm>
#include <utility>

#include "base/utf8.h"
#include "kernels/python/scan.h"

namespace tercet::python {

const std::vector<uint32_t>& LineTable::offsets() const {
  if (!offsets_.empty()) return offsets_;
  const char* const begin = source_.text.data();
  const char* const end = begin + source_.text.size();
  offsets_.reserve(source_.text.size() / 24 + 2);
  offsets_.push_back(0);
  ForEachNewline(begin, end, [&](const char* newline) {
    offsets_.push_back(static_cast<uint32_t>(newline + 1 - begin));
  });
  return offsets_;
}

int LineTable::Line(uint32_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(offsets(), offset) - offsets().begin());
}

uint32_t LineTable::Inside(uint32_t offset) const {
  return static_cast<uint32_t>(std::min<size_t>(offset, std::max<size_t>(text().size(), 1) - 1));
}

Cell LineTable::CellOf(int line) const {
  const auto after = std::ranges::upper_bound(source_.cells, line, {}, &Cell::line);
  return after == source_.cells.begin() ? Cell{0, 1} : after[-1];
}

int LineTable::ShownLine(uint32_t offset) const {
  const int line = Line(Inside(offset));
  return line - CellOf(line).line + 1;
}

SyntaxError LineTable::Place(Problem problem) const {
  constexpr size_t kReach = 100;  // Bytes on each side.
  const uint32_t offset = Inside(problem.offset);
  const int line = Line(offset);
  const std::string_view before = text().substr(Begin(line), offset - Begin(line));
  std::string_view after = text().substr(offset, kReach + 4);
  after = Utf8Prefix(after.substr(0, after.find('\n')), kReach);
  std::string_view near = before.substr(before.size() - std::min(before.size(), kReach));
  while (!near.empty() && IsContinuationByte(near[0])) near.remove_prefix(1);
  return {CellOf(line).number,
          ShownLine(offset),
          static_cast<int>(CountCodePoints(before)) + 1,
          std::move(problem.message),
          std::string(near).append(after),
          static_cast<int>(CountCodePoints(near)) + 1};
}

}  // namespace tercet::python
