// Fuzzes one of the readers of `tercet compare`. TERCET_FUZZ_SUFFIX names the format, as in ".csv".

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/json.h"
#include "base/status.h"
#include "client/cli/compare/document.h"
#include "client/cli/compare/slicer.h"
#include "engine/verify/compare_json.h"

namespace tercet {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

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
void CheckArray(const cli::StoredArray& array) {
  cli::Slicer slicer(array, array, 64, 16);
  for (int slices = 0; !slicer.done() && slices < 100; ++slices) {
    const absl::StatusOr<cli::Slice> slice = slicer.Next();
    if (!slice.ok()) return;
    Require(slice->data[0] == slice->data[1] &&
            slice->data[0].size() == slice->count * array.layout.width);
    if (slice->count > 0)
      Require(slice->box.IndexOf(slice->first + slice->count - 1) < array.layout.shape ||
              array.layout.shape.empty());
  }
}

void Check(std::string_view bytes) {
  static const int memory = memfd_create("input", 0);
  const absl::StatusOr<std::shared_ptr<File>> file =
      [&]() -> absl::StatusOr<std::shared_ptr<File>> {
    ASSIGN_OR_RETURN(File opened, File::Open(Cat("/proc/self/fd/", memory), O_RDWR | O_TRUNC));
    RETURN_IF_ERROR(opened.Write(bytes));
    return std::make_shared<File>(std::move(opened));
  }();
  Require(file.ok());
  const absl::StatusOr<cli::Document> document =
      cli::ReadDocument(*file, Cat("input", GetEnv("TERCET_FUZZ_SUFFIX")), {});
  if (!document.ok()) return;
  for (const cli::StoredArray& array : document->arrays) CheckArray(array);
  for (const cli::Line& line : document->values) CheckJson(line.text, document->values[0].text);
  for (const cli::TableRow& row : document->table.rows) {
    Require(row.cells.size() == document->table.columns.size());
    for (const std::string& cell : row.cells) Require(JsonDocument::Parse(cell).ok());
  }
}

}  // namespace

}  // namespace tercet

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tercet::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
