// Step 4 of ParseFiles: parsing logical lines at the same time.

#ifndef TERCET_KERNELS_PYTHON_BATCH_PARSE_H_
#define TERCET_KERNELS_PYTHON_BATCH_PARSE_H_

#include <cstdint>

#include "kernels/ops/parse_files.h"
#include "kernels/python/batch_lex.h"
#include "kernels/python/parse_file.h"

namespace tercet::python {

// How many threads share the lines of a chunk. Real code has about this many lines in one.
inline constexpr uint32_t kLineThreads = 8;
// The deepest nesting on a GPU: about what kRuleStackBytes holds, at 340 bytes a level.
inline constexpr int kMaxBatchDepth = 12;
// A longer line would hold up the batch: one GPU thread is far slower than a core.
inline constexpr uint32_t kMaxBatchLineTokens = 1 << 16;

// One file's parts of the op's arrays.
struct FileArrays {
  TERCET_HD FileArrays(const ParseFiles& op, uint32_t index)
      : text(op.text + op.inputs[index].begin),
        lines(op.scratch.lines + op.scratch.files[index].first_line),
        tokens(op.scratch.tokens + op.scratch.files[index].first_token),
        nodes(op.scratch.nodes +
              size_t{ParseScratch::kNodesPerToken} * op.scratch.files[index].first_token) {}

  TERCET_HD Node* NodesOf(const ParseScratch::Line& line) const {
    return nodes + size_t{ParseScratch::kNodesPerToken} * line.first_token;
  }
  TERCET_HD static uint32_t NodeCapacity(const ParseScratch::Line& line) {
    return ParseScratch::kNodesPerToken * (line.end_token - line.first_token);
  }

  const char* text;
  ParseScratch::Line* lines;
  const Token* tokens;
  Node* nodes;
};

TERCET_RULE inline void ParseLine(const FileArrays& file, ParseScratch::Line& line,
                                  LineContext context) {
  line.handoff = Handoff::kSize;
  line.node_count = FileArrays::NodeCapacity(line);
  line.kind = static_cast<uint8_t>(LineKind::kBroken);
  if (line.end_token - line.first_token > kMaxBatchLineTokens) return;
  NodeArena arena(file.NodesOf(line), FileArrays::NodeCapacity(line));
  LineParser parser(file.text, arena, kMaxBatchDepth);
  const Line parsed = parser.Parse(file.tokens + line.first_token, context);
  if (arena.full()) return;
  line.handoff = parsed.fault.code == FaultCode::kTooDeep ? Handoff::kDepth : Handoff::kError;
  if (parsed.fault.code != FaultCode::kNone) return;
  line.handoff = Handoff::kNone;
  line.node_count = arena.size();
  line.end = parsed.end;
  line.kind = static_cast<uint8_t>(parsed.kind);
  line.opens_block = parsed.opens_block;
  line.barry_as_flufl = parsed.barry_as_flufl;
}

// Calls `work(file, line)` for one thread's share of a chunk's lines.
template <typename Work>
TERCET_HD void ForLines(const ParseFiles& op, uint32_t index, Work work) {
  const ParseScratch::Chunk& chunk = op.scratch.chunks[index / kLineThreads];
  if (op.outputs[chunk.file].handoff != Handoff::kNone) return;
  const FileArrays file(op, chunk.file);
  for (uint32_t i = index % kLineThreads; i < chunk.line_count; i += kLineThreads)
    work(file, file.lines[chunk.first_line + i]);
}

// Step 4, for each of a chunk's kLineThreads: parses lines. Whether a line is under a `match` is a
// guess, which linking checks.
TERCET_HD inline void ParseLines(const ParseFiles& op, uint32_t index) {
  ForLines(op, index, [](const FileArrays& file, ParseScratch::Line& line) {
    const Token& first = file.tokens[line.first_token];
    const bool arm = first.end - first.begin == 4 && StartsWith(file.text + first.begin, "case");
    ParseLine(file, line, {.under_match = arm});
    if (arm && line.handoff != Handoff::kNone) ParseLine(file, line, {});
  });
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_BATCH_PARSE_H_
