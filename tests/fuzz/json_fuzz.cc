// Fuzzes JSON, and the small languages that are written in it or that point into it.

#include <cmath>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/collections/filter.h"
#include "engine/collections/metadata.h"
#include "engine/compare/path.h"
#include "engine/compare/python_values.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {
namespace {

// What is written reads back the same.
void CheckString(std::string_view bytes) {
  const std::string written = JsonString(bytes);
  const absl::StatusOr<JsonDocument> read = JsonDocument::Parse(written);
  Require(read.status());
  Require(FindInvalidUtf8(written) == std::string::npos, written);
  const std::string repaired = RepairUtf8(bytes);
  Require(FindInvalidUtf8(repaired) == std::string::npos);
  if (repaired == bytes) Require(read->root().String() == bytes, written);
}

void CheckNumber(double number) {
  const std::string written = JsonNumber(number);
  const absl::StatusOr<JsonDocument> read = JsonDocument::Parse(written);
  Require(read.status());
  const double back = read->root().Double(0);
  Require(std::isnan(number) ? std::isnan(back) : back == number, written);
}

void CheckJson(std::string_view text) {
  CheckString(text);
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(text);
  if (!document.ok()) return;
  const Json& root = document->root();
  for (const Json* value = &root; value != root.next(); ++value) {
    const absl::StatusOr<JsonDocument> alone = JsonDocument::Parse(value->text());
    Require(alone.ok() && alone->root().type() == value->type(), value->text());
    if (value->type() == JsonType::kString) CheckString(value->String());
    if (value->is_number()) CheckNumber(value->Double(0));
    if (const std::optional<int64_t> exact = value->Int())
      Require(static_cast<double>(*exact) == value->Double(0), value->text());
  }
  Require(!CanonicalText(root).empty());
}

// A filter, then an item's metadata. Just one of the filter and its negation matches.
void CheckFilter(std::string_view input) {
  const Parts parts(input, 2);
  const absl::StatusOr<Filter> filter = Filter::Parse(parts[0]);
  const absl::StatusOr<Filter> opposite = Filter::Parse(Cat(R"({"$not":)", parts[0], "}"));
  const absl::StatusOr<std::string> fields = PackMetadata(parts[1]);
  if (filter.ok() && opposite.ok() && fields.ok())
    Require(filter->Matches(*fields) != opposite->Matches(*fields));
}

// A pattern, then a path's keys. A path, as a report prints it, is a pattern that matches it.
void CheckPath(std::string_view input) {
  const Parts parts(input);
  std::vector<PathStep> path;
  bool printed_whole = true;
  for (size_t i = 1; i < parts.size(); ++i) {
    path.push_back(
        {parts[i].starts_with('#') ? PathStep::kIndex : PathStep::kKey, parts[i].size(), parts[i]});
    printed_whole &= Shorten(RepairUtf8(parts[i])) == parts[i];
  }
  if (const absl::StatusOr<PathPattern> pattern = PathPattern::Parse(parts[0]); pattern.ok())
    pattern->Matches(path);
  const std::string printed = PathText(path);
  const absl::StatusOr<PathPattern> own = PathPattern::Parse(printed);
  if (printed_whole) Require(own.ok() && own->Matches(path), printed);
}

const Registration kJsonTargets = {
    {"json", CheckJson, MutateJson}, {"filter", CheckFilter, MutateJson}, {"path", CheckPath}};

}  // namespace
}  // namespace tercet::fuzz
