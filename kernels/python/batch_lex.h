// Steps 1 to 3 of ParseFiles: lexing the chunks of files in parallel, with exact results.
//
// A row is a physical line, plus any further lines that its strings and backslashes span. A chunk
// owns the rows that begin in it. Where its first row begins depends on the text above, but is
// nearly always one of three places: the chunk's first line, or the line after its first """ or '''
// (if a string was open). So each chunk is lexed from all three, and a walk down the file picks the
// guess that begins where the previous chunk really ended. If none does, the walk lexes that chunk
// itself. No result rests on an unchecked guess.

#ifndef TERCET_KERNELS_PYTHON_BATCH_LEX_H_
#define TERCET_KERNELS_PYTHON_BATCH_LEX_H_

#include <climits>
#include <cstdint>

#include "kernels/ops/parse_files.h"
#include "kernels/python/lex_file.h"

namespace tercet::python {

inline constexpr uint32_t kGuesses = 3;

// Reserves `count` entries of one of the batch's arrays, and returns the index of the first.
TERCET_HD inline uint32_t Reserve(uint32_t& used, uint32_t count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&used, count);
#else
  return __atomic_fetch_add(&used, count, __ATOMIC_RELAXED);
#endif
}

TERCET_HD inline uint32_t FileOfChunk(const ParseFiles& op, uint32_t chunk) {
  uint32_t low = 0;
  for (uint32_t high = op.file_count; high - low > 1;) {
    const uint32_t middle = (low + high) / 2;
    (op.inputs[middle].first_chunk <= chunk ? low : high) = middle;
  }
  return low;
}

TERCET_HD inline uint32_t ChunkEnd(const ParseInput& file, uint32_t chunk) {
  const uint32_t end = (chunk - file.first_chunk + 1) * kParseChunkBytes;
  return end < file.size ? end : file.size;
}

// Lexes the rows that begin in [begin, end), and keeps only counts.
TERCET_RULE inline ParseScratch::Guess CountRows(const char* text, uint32_t size, uint32_t begin,
                                                 uint32_t end, uint32_t give_up) {
  Token none;
  Lexer lexer(text, size, &none, 1);
  lexer.AllowOuterBrackets();
  lexer.AllowOverflow();
  lexer.GiveUpAfter(give_up);
  ParseScratch::Guess guess = {begin, begin, 0, 0, INT_MAX, 0, false};
  while (guess.end < end) {
    guess.end = lexer.ReadRow(guess.end);
    if (lexer.token_count() == guess.tokens) continue;
    guess.tokens = lexer.token_count();
    // A row ends a logical line if no bracket is open. That can only be at the least depth.
    if (lexer.depth() < guess.least_depth) {
      guess.least_depth = lexer.depth();
      guess.rows_at_least_depth = 0;
    }
    if (lexer.depth() == guess.least_depth) ++guess.rows_at_least_depth;
  }
  guess.depth = lexer.depth();
  guess.failed = lexer.failed();
  if (lexer.fault().code == FaultCode::kGaveUp) guess.begin = UINT_MAX;  // No chunk begins there.
  return guess;
}

// Step 1, for each guess of each chunk.
TERCET_HD inline void GuessChunk(const ParseFiles& op, uint32_t index) {
  if (index == 0) *op.used = {};
  // Neighbouring threads make the same kind of guess, so that they have similar amounts of work.
  const uint32_t chunk = index % op.chunk_count;
  const uint32_t which = index / op.chunk_count;
  const ParseInput file = op.inputs[FileOfChunk(op, chunk)];
  const char* const text = op.text + file.begin;
  const uint32_t end = ChunkEnd(file, chunk);
  uint32_t at = (chunk - file.first_chunk) * kParseChunkBytes;
  const auto to_line_start = [&] {
    while (at > 0 && at < end && text[at - 1] != '\n') ++at;
  };
  to_line_start();
  if (which > 0) {
    const char quote = which == 1 ? '"' : '\'';
    while (at < end && !(text[at] == quote && IsTripleQuote(text + at))) ++at;
    ++at;
    to_line_start();
  }
  op.scratch.chunks[chunk].guesses[which] =
      CountRows(text, file.size, at, end, end + kParseChunkBytes);
}

// Step 2, for each file: gives every chunk its true start, and its place in the scratch.
TERCET_HD inline void ChainChunks(const ParseFiles& op, uint32_t index) {
  const ParseInput input = op.inputs[index];
  const uint32_t stop =
      index + 1 < op.file_count ? op.inputs[index + 1].first_chunk : op.chunk_count;
  ParseScratch::File file = {};
  uint32_t at = 0;
  int depth = 0;
  bool failed = false;
  for (uint32_t i = input.first_chunk; i < stop; ++i) {
    ParseScratch::Chunk& chunk = op.scratch.chunks[i];
    chunk.file = index;
    chunk.begin = chunk.end = at;
    chunk.line_count = 0;
    chunk.needs_host_check = false;
    const uint32_t end = ChunkEnd(input, i);
    if (failed || at >= end) continue;
    uint32_t which = 0;
    while (which < kGuesses && chunk.guesses[which].begin != at) ++which;
    const ParseScratch::Guess rows =
        which < kGuesses ? chunk.guesses[which]
                         : CountRows(op.text + input.begin, input.size, at, end, input.size);
    failed = rows.failed || rows.least_depth < -depth;
    chunk.end = at = rows.end;
    chunk.depth = depth;
    chunk.first_token = file.token_count;
    chunk.first_line = file.line_count;
    chunk.line_count = rows.least_depth == -depth ? rows.rows_at_least_depth : 0;
    depth += rows.depth;
    file.token_count += rows.tokens + chunk.line_count;
    file.line_count += chunk.line_count;
  }
  ParseOutput output = {};
  if (failed || depth != 0) {
    output.handoff = Handoff::kError;
  } else {
    // One more token, since the Lexer reserves its last slot for the end marker.
    file.first_token = Reserve(op.used->row_tokens, file.token_count + 1);
    file.first_line = Reserve(op.used->lines, file.line_count);
    if (file.first_token + file.token_count >= op.capacity.row_tokens ||
        file.first_line + file.line_count > op.capacity.lines)
      output.handoff = Handoff::kSize;
  }
  op.scratch.files[index] = file;
  op.outputs[index] = output;
}

// Step 3, for each chunk: writes its tokens, and where logical lines begin and end.
TERCET_HD inline void LexChunk(const ParseFiles& op, uint32_t index) {
  ParseScratch::Chunk& chunk = op.scratch.chunks[index];
  if (op.outputs[chunk.file].handoff != Handoff::kNone || chunk.begin == chunk.end) return;
  const ParseInput input = op.inputs[chunk.file];
  const ParseScratch::File file = op.scratch.files[chunk.file];
  const uint32_t first = chunk.first_token;
  Lexer lexer(op.text + input.begin, input.size, op.scratch.tokens + file.first_token + first,
              file.token_count + 1 - first);
  lexer.AllowOuterBrackets();
  ParseScratch::Line* line = op.scratch.lines + file.first_line + chunk.first_line;
  for (uint32_t at = chunk.begin; at < chunk.end;) {
    const bool begins_line = chunk.depth + lexer.depth() == 0;
    const uint32_t before = lexer.token_count();
    const Margin margin = lexer.ReadMargin(at);
    at = lexer.ReadRow(margin.end);
    if (lexer.token_count() == before) continue;
    if (begins_line) {
      line->first_token = first + before;
      line->margin = margin.begin;
      line->indent = margin.indent;
    }
    if (chunk.depth + lexer.depth() > 0) continue;
    lexer.AddNewline(at);
    line++->end_token = first + lexer.token_count();
  }
  chunk.needs_host_check = lexer.needs_host_check();
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_BATCH_LEX_H_
