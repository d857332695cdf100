// Steps 4 to 6 of ParseFiles: parsing logical lines at the same time, and linking them.

#ifndef TERCET_KERNELS_PYTHON_BATCH_LINK_H_
#define TERCET_KERNELS_PYTHON_BATCH_LINK_H_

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
// guess, which step 5 checks.
TERCET_HD inline void ParseLines(const ParseFiles& op, uint32_t index) {
  ForLines(op, index, [](const FileArrays& file, ParseScratch::Line& line) {
    const Token& first = file.tokens[line.first_token];
    const bool arm = first.end - first.begin == 4 && StartsWith(file.text + first.begin, "case");
    ParseLine(file, line, {.under_match = arm});
    if (arm && line.handoff != Handoff::kNone) ParseLine(file, line, {});
  });
}

// Links a file's lines into blocks. It copies only each line's root nodes, since it changes no
// others.
class FileLinker {
 public:
  TERCET_HD FileLinker(const FileArrays& file, Node* nodes, uint32_t capacity)
      : file_(file), arena_(nodes, capacity), linker_(arena_) {}

  TERCET_HD Handoff Add(ParseScratch::Line& line) {
    const int before = indents_.depth();
    if (indents_.MoveTo(line.indent) != FaultCode::kNone) return Handoff::kError;
    line.blocks = static_cast<int8_t>(indents_.depth() - before);
    const Token* first = file_.tokens + line.first_token;
    if (!ChangeDepth(line.blocks) || linker_.BeforeLine(first) != FaultCode::kNone)
      return Handoff::kError;
    context_.under_match = linker_.under_match();
    if (context_.barry_as_flufl ||
        context_.under_match != (static_cast<LineKind>(line.kind) == LineKind::kCase))
      ParseLine(file_, line, context_);
    if (line.handoff != Handoff::kNone) return line.handoff;
    line.token_place = line.first_token + block_tokens_;
    line.node_place = arena_.size();
    if (!arena_.Extend(line.node_count)) return Handoff::kSize;
    const Node* nodes = file_.NodesOf(line);
    for (uint32_t end = line.node_count; end > 0; end -= nodes[end - 1].size)
      arena_[line.node_place + end - 1] = nodes[end - 1];
    context_.barry_as_flufl = line.barry_as_flufl;
    opens_block_ = line.opens_block;
    const Line parsed = {
        static_cast<LineKind>(line.kind), opens_block_, false, line.end, nullptr, {}};
    return linker_.AfterLine(parsed, first->begin) == FaultCode::kNone ? Handoff::kNone
                                                                       : Handoff::kError;
  }

  TERCET_HD Handoff Finish(uint32_t size) {
    if (!ChangeDepth(-indents_.depth()) || linker_.Dedent() != FaultCode::kNone)
      return Handoff::kError;
    arena_.Add(NodeKind::kModule, 0, 0, size);
    return arena_.full() ? Handoff::kSize : Handoff::kNone;
  }

  TERCET_HD int depth() const { return indents_.depth(); }
  TERCET_HD uint32_t block_tokens() const { return block_tokens_; }
  TERCET_HD uint32_t node_count() const { return arena_.size(); }

 private:
  // Opens or closes blocks. Returns whether the lines above allow it.
  TERCET_HD bool ChangeDepth(int blocks) {
    if (opens_block_ != (blocks > 0)) return false;
    block_tokens_ += blocks > 0 ? blocks : -blocks;
    if (blocks > 0) linker_.Indent();
    for (; blocks < 0; ++blocks) {
      if (linker_.Dedent() != FaultCode::kNone) return false;
    }
    return true;
  }

  const FileArrays file_;
  NodeArena arena_;
  BlockLinker linker_;
  IndentStack indents_;
  LineContext context_;
  bool opens_block_ = false;
  uint32_t block_tokens_ = 0;  // INDENTs and DEDENTs so far.
};

TERCET_HD inline Handoff LinkLines(const ParseFiles& op, uint32_t index, ParseOutput& output) {
  const ParseScratch::File sizes = op.scratch.files[index];
  const FileArrays file(op, index);
  // A compound statement's header adds at most one node, and a line that is parsed again may gain a
  // few.
  uint32_t room = 16;
  for (uint32_t i = 0; i < sizes.line_count; ++i) {
    const ParseScratch::Line& line = file.lines[i];
    room += line.node_count + (static_cast<LineKind>(line.kind) == LineKind::kSimple ? 0 : 1);
  }
  output.first_node = Reserve(op.used->nodes, room);
  if (output.first_node + room > op.capacity.nodes) return Handoff::kSize;

  FileLinker linker(file, op.nodes + output.first_node, room);
  for (uint32_t i = 0; i < sizes.line_count; ++i) {
    if (const Handoff handoff = linker.Add(file.lines[i]); handoff != Handoff::kNone)
      return handoff;
  }
  const uint32_t size = op.inputs[index].size;
  if (const Handoff handoff = linker.Finish(size); handoff != Handoff::kNone) return handoff;
  output.node_count = linker.node_count();
  output.token_count = sizes.token_count + linker.block_tokens() + 1;
  output.first_token = Reserve(op.used->tokens, output.token_count);
  if (output.first_token + output.token_count > op.capacity.tokens) return Handoff::kSize;
  Token* last = op.tokens + output.first_token + output.token_count - 1;
  *last = {size, size, TokenKind::kEndMarker, 0, 0};
  for (int i = 1; i <= linker.depth(); ++i) last[-i] = {size, size, TokenKind::kDedent, 0, 0};
  return Handoff::kNone;
}

// Step 5, for each file: gives every line its place in the output, and adds compound statements.
TERCET_HD inline void LinkFile(const ParseFiles& op, uint32_t index) {
  ParseOutput& output = op.outputs[index];
  if (output.handoff != Handoff::kNone) return;
  const ParseInput input = op.inputs[index];
  for (uint32_t i = 0; i <= input.size / kParseChunkBytes; ++i)
    output.needs_host_check |= op.scratch.chunks[input.first_chunk + i].needs_host_check;
  output.handoff = LinkLines(op, index, output);
}

// Step 6, for each of a chunk's kLineThreads: copies lines to their places.
TERCET_HD inline void GatherLines(const ParseFiles& op, uint32_t index) {
  const ParseOutput output = op.outputs[op.scratch.chunks[index / kLineThreads].file];
  ForLines(op, index, [&](const FileArrays& file, const ParseScratch::Line& line) {
    Token* tokens = op.tokens + output.first_token + line.token_place;
    const uint32_t code = file.tokens[line.first_token].begin;
    if (line.blocks > 0) tokens[-1] = {line.margin, code, TokenKind::kIndent, 0, 0};
    for (int i = -1; i >= line.blocks; --i) tokens[i] = {code, code, TokenKind::kDedent, 0, 0};
    for (uint32_t i = line.first_token; i < line.end_token; ++i) *tokens++ = file.tokens[i];

    const Node* from = file.NodesOf(line);
    Node* to = op.nodes + output.first_node + line.node_place;
    for (uint32_t end = line.node_count; end > 0; end -= from[end - 1].size) {
      for (uint32_t i = end - from[end - 1].size; i < end - 1; ++i) to[i] = from[i];
    }
  });
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_BATCH_LINK_H_
