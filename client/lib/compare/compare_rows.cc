// A row is a JSON value, a line of JSON Lines, or a table's row as an object.

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/message_text.h"
#include "base/status.h"
#include "client/lib/compare/comparers.h"

namespace tercet::compare {
namespace {

class Rows {
 public:
  explicit Rows(const Document& document)
      : document_(document), is_table_(document.kind == Document::kTable) {}

  size_t size() const { return is_table_ ? document_.table.rows.size() : document_.values.size(); }
  // 0 for a file of one value.
  int LineOf(size_t i) const {
    return is_table_ ? document_.table.rows[i].line
                     : (document_.is_lines ? document_.values[i].number : 0);
  }
  std::string Place(size_t i) const {
    return LineOf(i) == 0 ? document_.path : Cat(document_.path, ":", LineOf(i));
  }

  std::string JsonOf(size_t i) const {
    if (!is_table_) return std::string(document_.values[i].text);
    JsonObject row;
    for (const size_t column : columns)
      row.AddRaw(document_.table.columns[column], document_.table.rows[i].cells[column]);
    return row.Finish();
  }

  // As JSON. Empty if the row has none.
  absl::StatusOr<std::string> KeyOf(size_t i, const std::string& key) const {
    if (is_table_) {
      const size_t column =
          std::ranges::find(document_.table.columns, key) - document_.table.columns.begin();
      const std::string cell =
          column < document_.table.columns.size() ? document_.table.rows[i].cells[column] : "";
      return cell.substr(0, cell.size() - (cell.ends_with(".0") ? 2 : 0));
    }
    ASSIGN_OR_RETURN(const JsonDocument row,
                     Annotate(JsonDocument::Parse(document_.values[i].text), Place(i)));
    const Json& value = row.root()[key];
    // 1.0 joins 1. Whether they are also equal is for the rule to say.
    if (const double number = value.Double(0.5); value.type() == JsonType::kFloat &&
                                                 std::abs(number) < 0x1p63 &&
                                                 number == std::floor(number))
      return Cat(static_cast<int64_t>(number));
    return value.type() == JsonType::kString ? JsonString(value.String())
                                             : std::string(value.text());
  }

  std::vector<size_t> columns;  // Those that both tables have.

 private:
  const Document& document_;
  const bool is_table_;
};

// Leaves `keys` empty if no row has one, and the user has named none.
absl::Status ReadKeys(const Options& options, const Rows (&rows)[2],
                      std::vector<std::string> (&keys)[2]) {
  const std::string key = options.key.empty() ? "id" : options.key;
  std::string with;
  std::string without;
  for (const int side : {0, 1}) {
    for (size_t i = 0; i < rows[side].size(); ++i) {
      ASSIGN_OR_RETURN(keys[side].emplace_back(), rows[side].KeyOf(i, key));
      if (std::string& first = keys[side].back().empty() ? without : with; first.empty())
        first = rows[side].Place(i);
    }
  }
  if (without.empty()) return absl::OkStatus();
  keys[0] = keys[1] = {};
  if (with.empty() && options.key.empty()) return absl::OkStatus();
  return Invalid(without, ": the row has no ", JsonString(key),
                 with.empty() ? "" : Cat(", but that of ", with, " has"),
                 "; give every row one, or use another --key, or --by-position");
}

absl::Status PairColumns(const Comparison& comparison, Rows (&rows)[2]) {
  const Table* const tables[] = {&comparison.sides[0]->table, &comparison.sides[1]->table};
  if (!tables[0]->doubtful_title.empty() && !tables[1]->doubtful_title.empty() &&
      tables[0]->doubtful_title != tables[1]->doubtful_title)
    return Invalid(
        "the first rows of ", comparison.sides[0]->path, " and ", comparison.sides[1]->path,
        " differ, and may be titles or data; put a blank line below a title, or fill in the rows");
  const Pairing pairing = PairByKey(tables[0]->columns, tables[1]->columns);
  AddKeyProblems(comparison, pairing, [&](int side, size_t i) {
    return CaseLabel{"column", JsonString(tables[side]->columns[i])};
  });
  for (const auto& [expected, actual] : pairing.pairs) {
    rows[0].columns.push_back(expected);
    rows[1].columns.push_back(actual);
  }
  for (const int side : {0, 1}) {
    std::ranges::sort(rows[side].columns);
    if (const int titles = tables[side]->title_lines; titles > 0)
      comparison.findings.listener.OnWarning(
          Cat(comparison.sides[side]->path, ": took ", Count(titles, "row"),
              " above the header for a title, which is not compared"));
    if (const int empty = tables[side]->empty_rows; empty > 0)
      comparison.findings.listener.OnWarning(
          Cat(comparison.sides[side]->path, ": took ", Count(empty, "row"),
              " of empty cells for blank; if they are missing values, add --keep-empty-rows"));
  }
  return absl::OkStatus();
}

// Puts the file and the line in place of the field that the server names.
std::string Locate(const std::string& message, const Rows (&rows)[2],
                   std::pair<size_t, size_t> pair) {
  if (message.starts_with("expected.json:"))
    return rows[0].Place(pair.first) + message.substr(message.find(':'));
  if (message.starts_with("actual.json:"))
    return rows[1].Place(pair.second) + message.substr(message.find(':'));
  return message;
}

}  // namespace

absl::Status CompareRows(const Comparison& comparison) {
  const auto& [options, client, findings, sides] = comparison;
  Rows rows[] = {Rows(*sides[0]), Rows(*sides[1])};
  v1::VerifyOptions rule = options.rule;
  if (sides[0]->kind == Document::kTable) {
    RETURN_IF_ERROR(PairColumns(comparison, rows));
    // A table has no types: one program writes 1.0 where another writes 1.
    if (!rule.has_check_types()) rule.set_check_types(false);
  }
  std::vector<std::string> keys[2];
  const bool lines = sides[0]->is_lines || sides[1]->is_lines;
  if (!options.by_position &&
      (lines || (!options.key.empty() && sides[0]->kind == Document::kTable)))
    RETURN_IF_ERROR(ReadKeys(options, rows, keys));
  Pairing pairing = PairByKey(keys[0], keys[1]);
  const auto label = [&](int side, size_t i) {
    return keys[side].empty() ? CaseLabel{.line = rows[side].LineOf(i)}
                              : CaseLabel{"id", keys[side][i], rows[side].LineOf(i)};
  };
  const bool by_position = keys[0].empty() && keys[1].empty();
  for (size_t i = 0; by_position && i < std::min(rows[0].size(), rows[1].size()); ++i)
    pairing.pairs.emplace_back(i, i);
  findings.AddCaseCounts(rows[0].size(), rows[1].size());
  AddKeyProblems(comparison, pairing, label);
  size_t sent = 0;
  const auto next = [&]() -> std::optional<v1::VerifyCase> {
    if (sent == pairing.pairs.size()) return std::nullopt;
    v1::VerifyCase pair;
    pair.mutable_expected()->set_json(rows[0].JsonOf(pairing.pairs[sent].first));
    pair.mutable_actual()->set_json(rows[1].JsonOf(pairing.pairs[sent++].second));
    return pair;
  };
  size_t received = 0;
  RETURN_IF_ERROR(client.Verify(rule, next, [&](const v1::VerifyResult& result) {
    const std::pair<size_t, size_t> pair = pairing.pairs[received++];
    if (result.has_error()) {
      comparison.findings.AddError(Locate(result.error().message(), rows, pair));
    } else {
      comparison.findings.AddResult(label(0, pair.first), result);
    }
  }));
  if (by_position && rows[0].size() != rows[1].size()) {
    const int64_t more =
        static_cast<int64_t>(rows[1].size()) - static_cast<int64_t>(rows[0].size());
    findings.totals.key_problems[more > 0 ? kExtra : kMissing] += std::abs(more);
    findings.listener.OnUnequalRowCounts(Cat(sides[0]->path, " has ",
                                             Count(static_cast<int64_t>(rows[0].size()), "case"),
                                             ", but ", sides[1]->path, " has ", rows[1].size()));
  }
  return absl::OkStatus();
}

}  // namespace tercet::compare
