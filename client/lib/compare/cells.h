// What a table's cells mean: numbers in either convention, bools, and text.

#ifndef TERCET_CLIENT_LIB_COMPARE_CELLS_H_
#define TERCET_CLIENT_LIB_COMPARE_CELLS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/lib/compare/table.h"

namespace tercet::compare {

std::string_view Trimmed(std::string_view cell);

// With a decimal point or a decimal comma.
bool IsNumber(const std::string& cell);

// Turns each cell into JSON. A number such as 1,234 is read as its column's other numbers are, or
// else the table's. `decimal` is as in TableOptions.
absl::Status ConvertCells(Table& table, const std::string& decimal, char delimiter);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_CELLS_H_
