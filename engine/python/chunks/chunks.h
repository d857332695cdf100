// Cuts a file into pieces to embed.

#ifndef TERCET_ENGINE_PYTHON_CHUNKS_CHUNKS_H_
#define TERCET_ENGINE_PYTHON_CHUNKS_CHUNKS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/python/parse/line_table.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

inline constexpr uint32_t kDefaultChunkBytes = 2000;

// The values are those of tercet.v1.ChunkKind.
enum class ChunkKind : uint8_t { kModule = 1, kClass, kFunction, kMethod };

struct Chunk {
  ChunkKind kind;
  std::string qualified_name;  // Empty for a module.
  int part;                    // Its index among the chunks of one definition.
  uint32_t begin;
  uint32_t end;
  int line;
  int end_line;
};

// The chunks, in source order. Every character but blanks is in exactly one.
std::vector<Chunk> FindChunks(const Syntax& syntax, const LineTable& lines, uint32_t max_bytes);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_CHUNKS_CHUNKS_H_
