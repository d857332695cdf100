// Fuzzes everything that reads Python.

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/python/parse/notebook.h"
#include "engine/python/parser.h"
#include "kernels/backends.h"
#include "kernels/check/parse_batch.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::python {
namespace {

using fuzz::Require;

// Every character but blanks must be in one chunk.
absl::Status CheckChunks(const std::string& text, const std::vector<Chunk>& chunks) {
  size_t at = 0;
  for (const Chunk& chunk : chunks) {
    if (chunk.begin < at || chunk.end <= chunk.begin ||
        text.find_first_not_of(" \t\f\n", at) < chunk.begin)
      break;
    at = chunk.end;
  }
  const bool covered = text.find_first_not_of(" \t\f\n", at) == std::string::npos;
  return covered ? absl::OkStatus() : absl::InternalError("the chunks overlap or leave a gap");
}

// `choice` sets the options.
void Check(std::string_view bytes, Format format, uint8_t choice) {
  Source source = {std::string(bytes)};
  if (!DecodeAs(format, source).ok()) return;
  const std::string text = source.text;
  const Options options = {.tokens = true,
                           .tree = true,
                           .dump = true,
                           .api = true,
                           .chunks = true,
                           .flow = true,
                           .fold_constants = (choice & 16) != 0,
                           .check_tree = true,
                           .version = kOldestVersion + choice / 32,
                           .max_chunk_bytes = 40};
  // A new parser each time, so that the sanitizer sees the ends of its arenas.
  const absl::StatusOr<ParsedFile> file = Parser().Parse(source, options, {});
  Require(file.status());
  Require(CheckChunks(text, file->chunks));

  // The GPU's method, with a comment in front so that a chunk ends somewhere in the text.
  static const auto device = NewCpuDevice();
  OpBench bench(*device, DType::kFloat32);
  const size_t cut = text.empty() ? 0 : (size_t{choice} * 31) % std::min<size_t>(text.size(), 500);
  Require(ParseAndCompare(bench, {std::string(kParseChunkBytes - 1 - cut, '#') + "\n" + text})
              .status());
}

// The last byte is the choice.
void CheckSource(std::string_view input) {
  if (input.empty()) return;
  const uint8_t choice = input.back();
  Check(input.substr(0, input.size() - 1), choice % 16 == 2 ? Format::kIPython : Format::kPython,
        choice);
}

void CheckNotebook(std::string_view bytes) { Check(bytes, Format::kNotebook, 0); }

const fuzz::Registration kParseTargets = {{"parse", CheckSource},
                                          {"notebook", CheckNotebook, fuzz::MutateJson}};

}  // namespace
}  // namespace tercet::python
