// Reads CSV and TSV as programs and spreadsheets save them.

#ifndef TERCET_CLIENT_LIB_COMPARE_TABLE_H_
#define TERCET_CLIENT_LIB_COMPARE_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::compare {

// An empty setting is guessed from the file.
struct TableOptions {
  std::string delimiter;  // One character, or "tab".
  std::string decimal;    // "point" or "comma".
  bool keep_empty_rows = false;
};

struct TableRow {
  int line;
  std::vector<std::string> cells;
};

struct Table {
  int title_lines = 0;               // The rows above the header, which are left out.
  std::string doubtful_title;        // Their text, if they might also be data.
  int empty_rows = 0;                // Those of only delimiters, which are left out.
  std::vector<std::string> columns;  // Distinct. With no header, they are numbered from 1.
  std::vector<TableRow> rows;        // Each has a cell for each column, as JSON.
};

// `text` is UTF-8. An error begins with the number of its line.
absl::StatusOr<Table> ReadTable(std::string_view text, const TableOptions& options);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_TABLE_H_
