// Cuts a Rust file into pieces to embed.

#ifndef TERCET_ENGINE_INDEXING_RUST_CHUNKS_H_
#define TERCET_ENGINE_INDEXING_RUST_CHUNKS_H_

#include <string_view>
#include <vector>

#include "engine/indexing/source_chunk.h"

namespace tercet::indexing {

// Cuts Rust into its items, each with its doc comments and attributes. Modules, traits, `impl`s and
// macro calls with braces are cut into the items inside them. It accepts broken code.
std::vector<SourceChunk> RustChunks(std::string_view text);

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_RUST_CHUNKS_H_
