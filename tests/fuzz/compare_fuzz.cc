// Fuzzes the readers of `tercet compare`.

#include <fcntl.h>

#include <memory>
#include <string>

#include "base/json.h"
#include "client/lib/compare/document.h"
#include "client/lib/compare/slicer.h"
#include "engine/compare/compare_json.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {
namespace {

// Any value that is read equals itself, and can be held against another.
void CheckJson(std::string_view text, std::string_view other) {
  RuleOptions options = {.check_key_order = true, .python_values = text.size() % 2 == 0};
  if (const absl::StatusOr<PathPattern> pattern = PathPattern::Parse(other); pattern.ok())
    options.tolerances.push_back({*pattern, 1e-3});
  Comparison comparison;
  Require(!CompareJson(text, text, options, comparison).ok() || comparison.mismatches == 0);
  CompareJson(text, other, options, comparison).IgnoreError();
}

// Tiny slices and tiles, so that small inputs have many.
void CheckArray(const compare::StoredArray& array) {
  compare::Slicer slicer(array, array, 64, 16);
  for (int slices = 0; !slicer.done() && slices < 100; ++slices) {
    const absl::StatusOr<compare::Slice> slice = slicer.Next();
    if (!slice.ok()) return;
    Require(slice->data[0] == slice->data[1] &&
            slice->data[0].size() == slice->count * array.layout.width);
    if (slice->count > 0)
      Require(slice->box.IndexOf(slice->first + slice->count - 1) < array.layout.shape ||
              array.layout.shape.empty());
  }
}

// The suffix of `name` gives the format.
void Check(std::string_view bytes, const std::string& name) {
  absl::StatusOr<File> file = File::Open(TemporaryFile(name, bytes), O_RDONLY);
  Require(file.status());
  const absl::StatusOr<compare::Document> document =
      compare::ReadDocument(std::make_shared<File>(*std::move(file)), name, {});
  if (!document.ok()) return;
  for (const compare::StoredArray& array : document->arrays) CheckArray(array);
  for (const files::Line& line : document->values) CheckJson(line.text, document->values[0].text);
  for (const compare::TableRow& row : document->table.rows) {
    Require(row.cells.size() == document->table.columns.size());
    for (const std::string& cell : row.cells) Require(JsonDocument::Parse(cell).ok());
  }
}

const Registration kCompareTargets = {
    {"jsonl", [](std::string_view bytes) { Check(bytes, "input.jsonl"); }},
    {"csv", [](std::string_view bytes) { Check(bytes, "input.csv"); }},
    {"npy", [](std::string_view bytes) { Check(bytes, "input.npy"); }},
    {"npz", [](std::string_view bytes) { Check(bytes, "input.npz"); }},
    {"safetensors", [](std::string_view bytes) { Check(bytes, "input.safetensors"); }},
};

}  // namespace
}  // namespace tercet::fuzz
