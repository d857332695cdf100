// Lexes and parses many Python files in one op. kernels/python/batch_steps.h lists its steps. A
// "row" is a physical line of source, and a "line" is a logical line.

#ifndef TERCET_KERNELS_OPS_PARSE_FILES_H_
#define TERCET_KERNELS_OPS_PARSE_FILES_H_

#include <cstddef>
#include <cstdint>

#include "kernels/python/indent_stack.h"
#include "kernels/python/node.h"
#include "kernels/python/token.h"

namespace tercet {

// A thread lexes this much of a file: small enough that a megabyte makes 2,048 threads.
inline constexpr uint32_t kParseChunkBytes = 512;

// A file has a chunk for its closing NUL too, so it has at least one.
constexpr uint32_t ParseChunks(size_t bytes) {
  return static_cast<uint32_t>(bytes / kParseChunkBytes + 1);
}

struct ParseInput {
  // Its offset in ParseFiles::text. The file is decoded, and ends with a newline and a NUL.
  uint32_t begin;
  uint32_t size;
  uint32_t first_chunk;  // The sum of ParseChunks over the files before it.
};

// Why a file is left for the host to parse: it has a syntax error, nests too deeply, or is too
// large.
enum class Handoff : uint8_t { kNone, kError, kDepth, kSize };

// Unless there is a handoff, the file's tokens and nodes are those of a serial parse.
struct ParseOutput {
  Handoff handoff;
  bool needs_host_check;
  uint32_t first_token;
  uint32_t token_count;
  uint32_t first_node;
  uint32_t node_count;
};

// Counts for a whole batch. Each has a word to itself: the simulator searches a kernel's
// arguments for host pointers, and two counts together can look like one.
struct ParseSizes {
  alignas(8) uint32_t row_tokens;  // Tokens other than INDENT, DEDENT and ENDMARKER.
  alignas(8) uint32_t lines;
  alignas(8) uint32_t tokens;
  alignas(8) uint32_t nodes;
};

// The op's scratch. Offsets are within a file, and indices count from the file's first.
struct ParseScratch {
  // What lexing a chunk would give, if its first row began at `begin`.
  struct Guess {
    uint32_t begin;
    uint32_t end;     // The offset of the first row that begins in the next chunk, or later.
    uint32_t tokens;  // Not counting NEWLINE tokens.
    int depth;        // Brackets opened, less brackets closed.
    int least_depth;  // The least depth at the end of any row that has tokens.
    uint32_t rows_at_least_depth;
    bool failed;
  };
  // Whole top-level statements, which one thread links. A chunk has the run that begins with the
  // first such statement in it, if there is one.
  struct Run {
    uint32_t first_line;
    uint32_t end_line;  // 0 if there is no run.
    uint32_t first_node;
    uint32_t end_node;
    uint32_t block_tokens;  // The INDENTs and DEDENTs before its first line's own tokens.
    int depth;              // The blocks that are open after its last line.
    Handoff handoff;
    // One of its lines needs a context that was not guessed, so the file is linked again in one
    // run.
    bool misguessed;
  };

  struct Chunk {
    Guess guesses[3];
    Run run;
    uint32_t node_count;  // The nodes of its lines, and of the statements and clauses they begin.
    uint32_t opened;      // The blocks that its lines open.
    uint32_t file;
    uint32_t begin;  // The offsets that its rows span. It may have none.
    uint32_t end;
    int depth;
    uint32_t first_token;
    uint32_t first_line;
    uint32_t line_count;  // The logical lines that end in the chunk.
    bool needs_host_check;
  };
  struct Line {
    uint32_t first_token;
    uint32_t end_token;
    uint32_t margin;  // Where its indentation begins.
    python::Indent indent;
    uint32_t end;
    uint32_t node_count;
    uint32_t token_place;  // Where its tokens, and below its nodes, go in the output.
    uint32_t node_place;
    int8_t blocks;  // How many blocks it opens or, if negative, closes.
    uint8_t kind;   // A LineKind.
    bool opens_block;
    bool barry_as_flufl;
    Handoff handoff;
  };
  struct File {
    uint32_t first_token;
    uint32_t token_count;
    uint32_t first_line;
    uint32_t line_count;
    uint32_t node_room;
  };
  // No line has more nodes than this for each token.
  static constexpr uint32_t kNodesPerToken = 2;

  Chunk* chunks;          // [chunk_count]
  File* files;            // [file_count]
  Line* lines;            // [capacity.lines]
  python::Token* tokens;  // [capacity.row_tokens]
  python::Node* nodes;    // [kNodesPerToken * capacity.row_tokens]
};

struct ParseFiles {
  const char* text;
  const ParseInput* inputs;  // [file_count]
  uint32_t file_count;
  alignas(8) uint32_t chunk_count;
  ParseSizes capacity;  // A file that no longer fits is handed off to the host.
  ParseScratch scratch;
  ParseOutput* outputs;   // [file_count]
  ParseSizes* used;       // May exceed the capacity.
  python::Token* tokens;  // [capacity.tokens]
  python::Node* nodes;    // [capacity.nodes]

  // Allocates the scratch arrays by calling `allocate(bytes)`.
  template <typename Allocate>
  void AllocateScratch(Allocate allocate) {
    const auto take = [&]<typename T>(T*& array, size_t count) {
      array = static_cast<T*>(allocate(count * sizeof(T)));
    };
    take(scratch.chunks, chunk_count);
    take(scratch.files, file_count);
    take(scratch.lines, capacity.lines);
    take(scratch.tokens, capacity.row_tokens);
    take(scratch.nodes, size_t{ParseScratch::kNodesPerToken} * capacity.row_tokens);
  }
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_PARSE_FILES_H_
