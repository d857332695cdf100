#include "client/lib/compare/cells.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "base/status.h"

namespace tercet::compare {
namespace {

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(std::string_view& text, std::string_view word) {
  const bool found = text.starts_with(word);
  if (found) text.remove_prefix(word.size());
  return found;
}

// As JSON, if the cell is a number with that decimal mark. The other mark may group thousands.
std::optional<std::string> ReadNumber(std::string_view cell, char mark) {
  cell = Trimmed(cell);
  std::string json = Take(cell, "-") || Take(cell, "\u2212") ? "-" : "";
  if (json.empty()) Take(cell, "+");
  if (absl::EqualsIgnoreCase(ToAbsl(cell), "nan")) return "NaN";
  if (absl::EqualsIgnoreCase(ToAbsl(cell), "inf") ||
      absl::EqualsIgnoreCase(ToAbsl(cell), "infinity"))
    return json + "Infinity";
  const std::string_view lead = TakeDigits(cell);
  if (lead.size() > 1 && lead[0] == '0') return std::nullopt;  // A code, such as 007.
  json += lead.empty() ? "0" : lead;
  for (const std::string_view group : {mark == '.' ? "," : ".", "\u00a0", "\u202f"}) {
    while (!lead.empty() && lead.size() <= 3 && lead != "0" && Take(cell, group)) {
      const std::string_view three = TakeDigits(cell);
      if (three.size() != 3) return std::nullopt;
      json += three;
    }
  }
  const bool has_mark = Take(cell, std::string_view(&mark, 1));
  const std::string_view fraction = has_mark ? TakeDigits(cell) : "";
  if (fraction.empty() && (lead.empty() || (has_mark && mark == ','))) return std::nullopt;
  if (has_mark) json += Cat(".", fraction.empty() ? "0" : fraction);
  if (Take(cell, "e") || Take(cell, "E")) {
    json += Take(cell, "-") ? "e-" : (Take(cell, "+"), "e");
    const std::string_view exponent = TakeDigits(cell);
    if (exponent.empty()) return std::nullopt;
    json += exponent;
  }
  // A hash, such as 12e4567.
  if (json.find('e') != std::string::npos &&
      (!std::isfinite(ParseDouble(json)) || json.size() - json.find('e') > 5))
    return std::nullopt;
  if (json == "-0") json += ".0";  // As C and Rust print the float.
  return cell.empty() ? std::optional(json) : std::nullopt;
}

// Counts the decimal marks of the numbers that can be read in only one way.
struct Evidence {
  void Add(const std::string& cell) {
    if (cell.find_first_of(".,") == std::string::npos) return;
    const bool with_point = ReadNumber(cell, '.').has_value();
    const bool with_comma = ReadNumber(cell, ',').has_value();
    point = point || (with_point && !with_comma);
    comma = comma || (with_comma && !with_point);
  }
  // 0 if they do not say.
  char Mark() const { return point == comma ? '\0' : (point ? '.' : ','); }

  bool point = false;
  bool comma = false;
};

std::string OtherJson(const std::string& cell) {
  const absl::string_view word = ToAbsl(Trimmed(cell));
  if (cell.empty()) return "null";
  if (absl::EqualsIgnoreCase(word, "true") || absl::EqualsIgnoreCase(word, "false"))
    return absl::AsciiStrToLower(word);
  // A line break within a cell follows those of its file.
  return JsonString(absl::StrReplaceAll(cell, {{"\r\n", "\n"}, {"\r", "\n"}}));
}

}  // namespace

std::string_view Trimmed(std::string_view cell) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(cell)));
}

bool IsNumber(const std::string& cell) { return ReadNumber(cell, '.') || ReadNumber(cell, ','); }

absl::Status ConvertCells(Table& table, const std::string& decimal, char delimiter) {
  std::vector<Evidence> columns(table.columns.size());
  Evidence all;
  for (size_t i = 0; i < columns.size() && decimal.empty(); ++i) {
    for (const TableRow& row : table.rows) columns[i].Add(row.cells[i]);
    all = {all.point || columns[i].point, all.comma || columns[i].comma};
  }
  for (TableRow& row : table.rows) {
    for (size_t i = 0; i < columns.size(); ++i) {
      std::string& cell = row.cells[i];
      char mark = columns[i].Mark() != 0 ? columns[i].Mark() : all.Mark();
      if (!decimal.empty()) mark = decimal == "comma" ? ',' : '.';
      std::optional<std::string> number = ReadNumber(cell, mark != 0 ? mark : '.');
      if (mark == 0 && cell.find_first_of(".,") != std::string::npos) {
        const std::optional<std::string> other = ReadNumber(cell, ',');
        // A point can be a thousands mark only in a table whose delimiter is a semicolon.
        if (number && other && (delimiter == ';' || cell.find(',') != std::string::npos))
          return Invalid(row.line, ": ", Trimmed(cell), " could be ", *number, " or ", *other,
                         "; say --decimal point or --decimal comma");
        if (!number) number = other;
      }
      cell = number ? *std::move(number) : OtherJson(cell);
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet::compare
