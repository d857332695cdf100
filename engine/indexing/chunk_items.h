// Makes a collection's items of a parsed file.

#ifndef TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_
#define TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/collections/record.h"
#include "engine/python/parsed_file.h"

namespace tercet::indexing {

// One item, with no vector, for each of the chunks in `parsed` but the scraps between definitions.
// `content` is the file's bytes, and `sha256` their digest.
std::vector<Record> ItemsOfChunks(const std::string& path, std::string_view content,
                                  std::string_view sha256, const python::ParsedFile& parsed);

// About how much memory those items take.
size_t ChunkItemBytes(const std::string& path, const python::ParsedFile& parsed);

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_CHUNK_ITEMS_H_
