// What a caller asks of a parse, and what it gets.

#ifndef TERCET_ENGINE_PYTHON_PARSED_FILE_H_
#define TERCET_ENGINE_PYTHON_PARSED_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/python/api/api.h"
#include "engine/python/chunks/chunks.h"
#include "engine/python/flow/flow.h"
#include "engine/python/parse/line_table.h"
#include "engine/python/parse/tree.h"
#include "engine/python/parse/versions.h"

namespace tercet::python {

struct Options {
  // What to return besides the errors.
  bool tokens = false;
  bool tree = false;
  bool dump = false;
  bool api = false;
  bool chunks = false;
  bool flow = false;

  bool fold_constants = false;
  bool check_tree = false;
  int version = kNewestVersion;
  uint32_t max_chunk_bytes = kDefaultChunkBytes;

  bool only_errors() const { return !tokens && !tree && !dump && !api && !chunks && !flow; }
};

struct ParsedFile {
  std::vector<SyntaxError> errors;
  size_t omitted_errors = 0;
  bool python2 = false;
  uint32_t node_count = 0;
  std::optional<TokenColumns> tokens;  // Up to the lexer's error, if there is one.
  std::optional<TreeColumns> tree;
  std::string dump;
  std::optional<ModuleApi> api;
  flow::Flow flow;
  std::vector<Chunk> chunks;
  std::vector<Cell> cells;
  std::vector<uint32_t> line_offsets;  // Set if tokens or a tree were asked for.
  // Set if decoding changed the text, and tokens, a tree or chunks were asked for.
  std::optional<std::string> recoded_text;
};

// A file's tokens and nodes, from the host or a GPU, and what has been found so far.
struct Analysis {
  std::span<Token> tokens;
  std::span<Node> nodes;
  bool ascii_names = false;
  std::vector<Problem> problems;
  ParsedFile file;
};

// Runs the checks that need a finished tree, and makes the outputs. It moves from `source`, and
// leaves the tokens and the nodes unusable.
absl::StatusOr<ParsedFile> Complete(Source& source, const LineTable& lines, Analysis analysis,
                                    const Options& options);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSED_FILE_H_
