// Steps 5 to 9 of ParseFiles: linking parsed lines into statements.
//
// Top-level statements do not depend on each other, and a line's kind tells how many nodes it will
// add. So counts give each run of such statements its place, and the runs are linked in parallel.

#ifndef TERCET_KERNELS_PYTHON_BATCH_LINK_H_
#define TERCET_KERNELS_PYTHON_BATCH_LINK_H_

#include <cstdint>

#include "kernels/ops/parse_files.h"
#include "kernels/python/batch_lex.h"
#include "kernels/python/batch_parse.h"

namespace tercet::python {

// Links a run's lines into blocks. It copies only each line's root nodes, since it changes no
// others.
class RunLinker {
 public:
  // `nodes` are the file's. Only a run that is the whole file may parse a line again.
  TERCET_HD RunLinker(const FileArrays& file, Node* nodes, ParseScratch::Run& run, bool whole)
      : file_(file),
        run_(run),
        whole_(whole),
        arena_(nodes + run.first_node, run.end_node - run.first_node),
        linker_(arena_) {}

  // Sets the run's outcome. Its `end_node` and `block_tokens` become those after its last line.
  TERCET_HD void Link() {
    run_.handoff = Handoff::kNone;
    run_.misguessed = false;
    for (uint32_t i = run_.first_line; i < run_.end_line; ++i) {
      run_.handoff = Add(file_.lines[i]);
      if (run_.handoff != Handoff::kNone || run_.misguessed) return;
    }
    run_.depth = indents_.depth();
    if (!ChangeDepth(-run_.depth) || linker_.Dedent() != FaultCode::kNone) {
      run_.handoff = Handoff::kError;
    } else if (arena_.full()) {
      run_.handoff = Handoff::kSize;
    }
    run_.end_node = run_.first_node + arena_.size();
  }

 private:
  TERCET_HD Handoff Add(ParseScratch::Line& line) {
    const int before = indents_.depth();
    if (indents_.MoveTo(line.indent) != FaultCode::kNone) return Handoff::kError;
    const int blocks = indents_.depth() - before;
    // A run's first line closes the blocks of the run before it, which sets this.
    if (blocks != 0) line.blocks = static_cast<int8_t>(blocks);
    const Token* first = file_.tokens + line.first_token;
    if (!ChangeDepth(blocks) || linker_.BeforeLine(first) != FaultCode::kNone)
      return Handoff::kError;

    context_.under_match = linker_.under_match();
    const bool wrong =
        context_.under_match != (static_cast<LineKind>(line.kind) == LineKind::kCase);
    run_.misguessed = !whole_ && (wrong || (line.handoff == Handoff::kNone && line.barry_as_flufl));
    if (run_.misguessed) return Handoff::kNone;
    if (wrong || context_.barry_as_flufl) ParseLine(file_, line, context_);
    if (line.handoff != Handoff::kNone) return line.handoff;

    line.token_place = line.first_token + run_.block_tokens;
    const uint32_t place = arena_.size();
    line.node_place = run_.first_node + place;
    if (!arena_.Extend(line.node_count)) return Handoff::kSize;
    const Node* nodes = file_.NodesOf(line);
    for (uint32_t end = line.node_count; end > 0; end -= nodes[end - 1].size)
      arena_[place + end - 1] = nodes[end - 1];

    context_.barry_as_flufl = line.barry_as_flufl;
    opens_block_ = line.opens_block;
    const Line parsed = {
        static_cast<LineKind>(line.kind), opens_block_, false, line.end, nullptr, {}};
    return linker_.AfterLine(parsed, first->begin) == FaultCode::kNone ? Handoff::kNone
                                                                       : Handoff::kError;
  }

  // Opens or closes blocks. Returns whether the lines above allow it.
  TERCET_HD bool ChangeDepth(int blocks) {
    if (opens_block_ != (blocks > 0)) return false;
    run_.block_tokens += blocks > 0 ? blocks : -blocks;
    if (blocks > 0) linker_.Indent();
    for (; blocks < 0; ++blocks) {
      if (linker_.Dedent() != FaultCode::kNone) return false;
    }
    return true;
  }

  const FileArrays file_;
  ParseScratch::Run& run_;
  const bool whole_;
  NodeArena arena_;
  BlockLinker linker_;
  IndentStack indents_;
  LineContext context_;
  bool opens_block_ = false;
};

TERCET_HD inline bool BeginsTopLevelStatement(const FileArrays& file, uint32_t index) {
  if (index == 0) return true;
  const TokenKind word = file.tokens[file.lines[index].first_token].kind;
  return file.lines[index].indent.column == 0 && !BeginsClause(word) &&
         static_cast<LineKind>(file.lines[index - 1].kind) != LineKind::kDecorator;
}

// Step 5, for each chunk: finds where its run begins, and counts what its lines will add.
TERCET_HD inline void CountNodes(const ParseFiles& op, uint32_t index) {
  ParseScratch::Chunk& chunk = op.scratch.chunks[index];
  if (op.outputs[chunk.file].handoff != Handoff::kNone) return;
  const FileArrays file(op, chunk.file);
  ParseScratch::Run run = {};
  uint32_t nodes = 0;
  uint32_t opened = 0;
  for (uint32_t i = chunk.first_line, left = chunk.line_count; left > 0; ++i, --left) {
    ParseScratch::Line& line = file.lines[i];
    // Every block before a top-level statement has been closed, so it has given two tokens.
    if (run.end_line == 0 && BeginsTopLevelStatement(file, i))
      run = {i, i + 1, nodes, 0, 2 * opened};
    const auto kind = static_cast<LineKind>(line.kind);
    const bool adds_none = kind == LineKind::kSimple || kind == LineKind::kDecorator ||
                           kind == LineKind::kElse || kind == LineKind::kFinally;
    nodes += line.node_count + (adds_none ? 0 : 1);
    opened += line.handoff == Handoff::kNone && line.opens_block ? 1 : 0;
    line.blocks = 0;
  }
  chunk.run = run;
  chunk.node_count = nodes;
  chunk.opened = opened;
}

template <typename Visit>
TERCET_HD void ForChunksOfFile(const ParseFiles& op, uint32_t index, Visit visit) {
  const ParseInput input = op.inputs[index];
  for (uint32_t i = 0; i <= input.size / kParseChunkBytes; ++i)
    visit(op.scratch.chunks[input.first_chunk + i]);
}

// Step 6, for each file: gives each run its end, and its place in the output.
TERCET_HD inline void PlaceRuns(const ParseFiles& op, uint32_t index) {
  ParseOutput& output = op.outputs[index];
  if (output.handoff != Handoff::kNone) return;
  ParseScratch::File& file = op.scratch.files[index];
  uint32_t nodes = 0;
  uint32_t opened = 0;
  ParseScratch::Run* last = nullptr;
  const auto end_last = [&](uint32_t line, uint32_t node) {
    if (last == nullptr) return;
    last->end_line = line;
    last->end_node = node;
  };
  ForChunksOfFile(op, index, [&](ParseScratch::Chunk& chunk) {
    if (chunk.run.end_line > 0) {
      chunk.run.first_node += nodes;
      chunk.run.block_tokens += 2 * opened;
      end_last(chunk.run.first_line, chunk.run.first_node);
      last = &chunk.run;
    }
    nodes += chunk.node_count;
    opened += chunk.opened;
    output.needs_host_check |= chunk.needs_host_check;
  });
  // There is room for the module, and for the few nodes that a line may gain if it is parsed again.
  file.node_room = nodes + 16;
  end_last(file.line_count, file.node_room - 1);
  output.first_node = Reserve(op.used->nodes, file.node_room);
  if (output.first_node + file.node_room > op.capacity.nodes) output.handoff = Handoff::kSize;
}

// Step 7, for each chunk: gives its run's lines their places, and adds the compound statements.
TERCET_HD inline void LinkRun(const ParseFiles& op, uint32_t index) {
  ParseScratch::Chunk& chunk = op.scratch.chunks[index];
  const ParseOutput output = op.outputs[chunk.file];
  if (output.handoff != Handoff::kNone || chunk.run.end_line == 0) return;
  const FileArrays file(op, chunk.file);
  ParseScratch::Run run = chunk.run;
  RunLinker(file, op.nodes + output.first_node, run, /*whole=*/false).Link();
  if (run.end_line < op.scratch.files[chunk.file].line_count)
    file.lines[run.end_line].blocks = static_cast<int8_t>(-run.depth);
  chunk.run = run;
}

// Step 8, for each file: takes the outcome of its runs, and adds what ends a file.
TERCET_HD inline void FinishFile(const ParseFiles& op, uint32_t index) {
  ParseOutput& output = op.outputs[index];
  if (output.handoff != Handoff::kNone) return;
  const ParseScratch::File file = op.scratch.files[index];
  Node* const nodes = op.nodes + output.first_node;
  ParseScratch::Run run = {};  // The first that failed, or else the last.
  ForChunksOfFile(op, index, [&](const ParseScratch::Chunk& chunk) {
    if (chunk.run.end_line > 0 && run.handoff == Handoff::kNone && !run.misguessed) run = chunk.run;
  });
  if (run.misguessed) {
    run = {0, file.line_count, 0, file.node_room - 1};
    RunLinker(FileArrays(op, index), nodes, run, /*whole=*/true).Link();
  }
  output.handoff = run.handoff;
  if (output.handoff != Handoff::kNone) return;

  const uint32_t size = op.inputs[index].size;
  output.node_count = run.end_node + 1;
  nodes[run.end_node] = {
      NodeKind::kModule, Field::kNone, Tag::kNone, Origin::kTokens, output.node_count, 0, size};
  output.token_count = file.token_count + run.block_tokens + 1;
  output.first_token = Reserve(op.used->tokens, output.token_count);
  if (output.first_token + output.token_count > op.capacity.tokens) {
    output.handoff = Handoff::kSize;
    return;
  }
  Token* last = op.tokens + output.first_token + output.token_count - 1;
  *last = {size, size, TokenKind::kEndMarker, 0, 0};
  for (int i = 1; i <= run.depth; ++i) last[-i] = {size, size, TokenKind::kDedent, 0, 0};
}

// Step 9, for each of a chunk's kLineThreads: copies lines to their places.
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
