// Cuts files into chunks, and makes a collection's items of them.

#ifndef TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_
#define TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_

#include <span>
#include <string>
#include <vector>

#include "engine/collections/record.h"
#include "engine/indexing/checkouts.h"
#include "engine/python/named_files.h"
#include "engine/runtime/steps.h"

namespace tercet::indexing {

struct FileToChunk {
  FileLocation location;
  std::string content;
  bool named = false;

  // These are the result.
  absl::Status status;
  std::vector<Record> items;  // They have no vectors.
  bool has_syntax_errors = false;
};

// Fills in each file's result, and frees its content. Returns where Python was parsed, if any was.
Async<absl::StatusOr<Execution>> ChunkFiles(std::span<FileToChunk> files,
                                            const ParseFunction& parse, TaskLane& lane,
                                            const CallContext& context);

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_
