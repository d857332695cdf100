#include "client/lib/compare/table.h"

#include <csv.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/lib/compare/cells.h"

namespace tercet::compare {
namespace {

constexpr size_t kSampleRows = 200;

size_t FilledCells(const TableRow& row) {
  return std::ranges::count_if(row.cells,
                               [](const std::string& cell) { return !Trimmed(cell).empty(); });
}

struct Splitting {
  std::vector<TableRow> rows;  // Less the blank ones.
  TableRow open = {1, {}};
  bool in_row = false;
};

enum class Quoting : uint8_t { kStrict, kLenient, kNone };

absl::StatusOr<std::vector<TableRow>> Split(std::string_view text, char delimiter, Quoting quoting,
                                            size_t most_rows) {
  csv_parser parser;
  csv_init(&parser, quoting == Quoting::kStrict ? CSV_STRICT | CSV_STRICT_FINI : 0);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  if (quoting == Quoting::kNone) csv_set_quote(&parser, 0);
  csv_set_blk_size(&parser, 1 << 16);
  csv_set_space_func(&parser, [](unsigned char /*c*/) { return 0; });  // They are part of the text.
  const auto on_cell = [](void* data, size_t size, void* state) {
    static_cast<Splitting*>(state)->open.cells.emplace_back(
        size == 0 ? "" : static_cast<char*>(data), size);
  };
  const auto on_row = [](int /*ending*/, void* state) {
    auto& splitting = *static_cast<Splitting*>(state);
    const std::vector<std::string>& cells = splitting.open.cells;
    if (cells.size() > 1 || cells[0].empty() || FilledCells(splitting.open) > 0)
      splitting.rows.push_back(splitting.open);
    splitting.open.cells.clear();
    splitting.in_row = false;
  };
  Splitting splitting;
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (int number = 1; !text.empty() && splitting.rows.size() < most_rows; ++number) {
    const std::string_view line = text.substr(0, std::min(text.find(ending), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (!splitting.in_row) splitting.open.line = number;
    splitting.in_row = splitting.in_row || line.find_first_not_of("\r\n") != std::string_view::npos;
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_row, &splitting) != line.size())
      return Invalid(number,
                     ": a quote stands within a cell; put the whole cell in quotes, and double "
                     "those within it");
  }
  if (csv_fini(&parser, on_cell, on_row, &splitting) != 0)
    return Invalid(splitting.open.line, ": a quote is never closed");
  return std::move(splitting.rows);
}

// The most common number of cells in a row, and how many rows have it. A tie goes to the larger.
std::pair<size_t, size_t> UsualWidth(const std::vector<TableRow>& rows) {
  std::map<size_t, size_t> counts;
  for (const TableRow& row : rows) ++counts[row.cells.size()];
  std::pair<size_t, size_t> usual = {1, 0};
  for (const auto& entry : counts) {
    if (entry.second >= usual.second) usual = entry;
  }
  return usual;
}

// Below a title, it would be the only column's name.
bool IsOneColumnOfDecimals(const std::vector<TableRow>& rows) {
  const auto first =
      std::ranges::find_if(rows, [](const TableRow& row) { return row.cells.size() > 1; });
  return first != rows.begin() && std::all_of(first, rows.end(), [](const TableRow& row) {
           return row.cells.size() <= 2 &&
                  IsNumber(row.cells.size() == 1 ? row.cells[0]
                                                 : Cat(row.cells[0], ",", row.cells[1]));
         });
}

// Picks the delimiter that gives the most rows the same width. A comma is tried last, since it may
// be a decimal mark.
char FindDelimiter(std::string_view text, const TableOptions& options) {
  if (!options.delimiter.empty()) return options.delimiter == "tab" ? '\t' : options.delimiter[0];
  char best = '\0';
  size_t best_rows = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const std::vector<TableRow> rows =
        Split(text, delimiter, Quoting::kLenient, kSampleRows).value_or(std::vector<TableRow>());
    const auto [width, count] = UsualWidth(rows);
    if (width < 2 || count <= best_rows) continue;
    const bool unquoted_decimals =
        options.decimal == "comma" && text.find('"') == std::string_view::npos;
    if (delimiter == ',' &&
        (unquoted_decimals || (options.decimal != "point" && IsOneColumnOfDecimals(rows))))
      continue;
    best = delimiter;
    best_rows = count;
  }
  return best;
}

// A header may hold years and column numbers, but no fractions.
bool IsHeader(const TableRow& row) {
  const auto is_fraction = [](const std::string& cell) {
    return IsNumber(cell) && cell.find_first_of(".,") != std::string::npos;
  };
  const bool has_index_column = Trimmed(row.cells[0]).empty();  // As pandas writes it.
  return (has_index_column || !std::ranges::all_of(row.cells, IsNumber)) &&
         std::ranges::none_of(row.cells, is_fraction);
}

bool IsSetApart(const std::vector<TableRow>& rows, size_t header) {
  return rows[header].line > rows[header - 1].line + 1;
}

// Short leading rows count as a title only if the row below them is clearly a header.
size_t CountTitleRows(const std::vector<TableRow>& rows, size_t width) {
  const auto is_title = [&](const TableRow& row) {
    const bool lone = FilledCells(row) == 1 && !Trimmed(row.cells[0]).empty();
    return !IsNumber(row.cells[0]) && (row.cells.size() < width || (lone && width > 1));
  };
  size_t count = std::ranges::find_if_not(rows, is_title) - rows.begin();
  if (count == rows.size()) return 0;
  if (count > 0 && rows[count - 1].cells.size() > 1 && !IsSetApart(rows, count) &&
      std::ranges::any_of(rows[count].cells, IsNumber))
    return 0;
  // In one column, only the blank line below it sets a title apart.
  for (size_t i = 1;
       width == 1 && i < std::min<size_t>(rows.size() - 1, 5) && !IsNumber(rows[i].cells[0]); ++i) {
    if (IsSetApart(rows, i) && rows[i + 1].line == rows[i].line + 1 &&
        IsNumber(rows[i + 1].cells[0]))
      count = i;
  }
  return count;
}

// A row of only delimiters is a spreadsheet's blank row, or a program's row of missing values.
// Only a program writes a lone "". Returns how many were dropped below the first row.
int DropEmptyRows(std::vector<TableRow>& rows, bool keep) {
  const auto is_empty = [](const TableRow& row) { return FilledCells(row) == 0; };
  const auto is_doubtful = [&](const TableRow& row) {
    return !keep && row.cells.size() > 1 && is_empty(row);
  };
  rows.erase(rows.begin(), std::ranges::find_if_not(rows, is_empty));
  return static_cast<int>(std::erase_if(rows, is_doubtful));
}

// Where every delimiter has a space after it, that is no part of the text.
void DropSeparatingSpaces(std::vector<TableRow>& rows) {
  const auto is_spaced = [](const TableRow& row) {
    return std::all_of(row.cells.begin() + 1, row.cells.end(),
                       [](const std::string& cell) { return cell.empty() || cell[0] == ' '; });
  };
  if (!std::ranges::all_of(rows, is_spaced)) return;
  for (TableRow& row : rows) {
    for (size_t i = 1; i < row.cells.size(); ++i) row.cells[i].erase(0, 1);
  }
}

std::vector<std::string> NameColumns(const TableRow* header, size_t width) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (size_t i = 0; i < width; ++i) {
    const std::string given =
        header != nullptr ? std::string(Trimmed(header->cells[i])) : Cat(i + 1);
    std::string name = given;
    while (uses[name]++ > 0)
      name = Cat(given, " (", name == given ? uses[given] : ++uses[given], ")");
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

absl::StatusOr<Table> ReadTable(std::string_view text, const TableOptions& given) {
  TableOptions options = given;
  // Excel's hint. Its line becomes a blank one.
  if (text.starts_with("sep=") && text.size() > 5 && (text[5] == '\r' || text[5] == '\n')) {
    if (options.delimiter.empty()) options.delimiter.push_back(text[4]);
    text.remove_prefix(5);
  }
  const char delimiter = FindDelimiter(text, options);
  absl::StatusOr<std::vector<TableRow>> rows = Split(text, delimiter, Quoting::kStrict, SIZE_MAX);
  // An inch mark, as in 5" nail, is harmless unless it begins a cell.
  if (!rows.ok() && !text.starts_with('"') &&
      text.find(std::string{delimiter, '"'}) == std::string_view::npos &&
      text.find("\n\"") == std::string_view::npos)
    rows = Split(text, delimiter, Quoting::kLenient, SIZE_MAX);
  // Plain TSV has no quoting at all.
  if (!rows.ok() && delimiter == '\t') rows = Split(text, delimiter, Quoting::kNone, SIZE_MAX);
  RETURN_IF_ERROR(rows.status());
  Table table;
  table.empty_rows = DropEmptyRows(*rows, options.keep_empty_rows);
  if (rows->empty()) return table;
  size_t used = 1;  // Spreadsheets pad rows with empty cells.
  for (const TableRow& row : *rows) {
    size_t length = row.cells.size();
    while (length > 0 && Trimmed(row.cells[length - 1]).empty()) --length;
    used = std::max(used, length);
  }
  const size_t width = std::min(UsualWidth(*rows).first, used);
  table.title_lines = static_cast<int>(CountTitleRows(*rows, width));
  for (int i = 0; i < table.title_lines; ++i) {
    if ((*rows)[i].cells.size() > 1 && !IsSetApart(*rows, table.title_lines))
      table.doubtful_title += Cat(absl::StrJoin((*rows)[i].cells, ","), "\n");
  }
  rows->erase(rows->begin(), rows->begin() + table.title_lines);
  for (TableRow& row : *rows) {
    const size_t filled = FilledCells(row);
    const size_t cells = row.cells.size();
    row.cells.resize(width);
    if (cells < width || FilledCells(row) < filled) {
      return Invalid(row.line, ": the row has ", cells, cells == 1 ? " cell" : " cells",
                     ", but most have ", width,
                     "; mend or remove it, or name the right --delimiter");
    }
  }
  const bool has_header = IsHeader(rows->front());
  if (has_header) DropSeparatingSpaces(*rows);
  table.columns = NameColumns(has_header ? &rows->front() : nullptr, width);
  table.rows.assign(std::make_move_iterator(rows->begin() + (has_header ? 1 : 0)),
                    std::make_move_iterator(rows->end()));
  RETURN_IF_ERROR(ConvertCells(table, options.decimal, delimiter));
  return table;
}

}  // namespace tercet::compare
