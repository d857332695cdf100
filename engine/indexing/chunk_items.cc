#include "engine/indexing/chunk_items.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/indexed_items.h"
#include "base/json_writer.h"
#include "base/utf8.h"

namespace tercet::indexing {
namespace {

using python::ChunkKind;

std::string_view KindName(ChunkKind kind) {
  switch (kind) {
    case ChunkKind::kModule: return "module";
    case ChunkKind::kClass: return "class";
    case ChunkKind::kFunction: return "function";
    case ChunkKind::kMethod: break;
  }
  return "method";
}

// In a notebook, lines count from the top of the cell.
void AddLines(const python::Chunk& chunk, const std::vector<python::Cell>& cells,
              JsonObject& metadata) {
  int lines_above = 0;
  if (const auto next = std::ranges::upper_bound(cells, chunk.line, {}, &python::Cell::line);
      next != cells.begin()) {
    lines_above = std::prev(next)->line - 1;
    metadata.Add("cell", std::prev(next)->number);
  }
  metadata.Add("line", chunk.line - lines_above).Add("end_line", chunk.end_line - lines_above);
}

}  // namespace

std::vector<Record> ItemsOfChunks(const std::string& path, std::string_view content,
                                  std::string_view sha256, const python::ParsedFile& parsed) {
  std::vector<Record> items;
  std::vector<const python::Chunk*> chunks;
  ChunkIds ids(path);
  for (const python::Chunk& chunk : parsed.chunks) {
    const bool between_definitions =
        chunk.kind == ChunkKind::kModule || (chunk.kind == ChunkKind::kClass && chunk.part > 0);
    if (std::optional<std::string> id =
            ids.Next(chunk.qualified_name, chunk.end - chunk.begin, between_definitions)) {
      items.push_back({*std::move(id)});
      chunks.push_back(&chunk);
    }
  }
  const std::string_view text = parsed.recoded_text ? *parsed.recoded_text : content;
  const std::string digest = ItemDigest(content, items.size());
  const std::string file_digest = ItemDigest(sha256, items.size());
  std::string_view first_part;  // The id of the latest definition's first chunk.
  for (size_t i = 0; i < items.size(); ++i) {
    const python::Chunk& chunk = *chunks[i];
    items[i].text = RepairUtf8(
        Utf8Prefix(text.substr(chunk.begin, chunk.end - chunk.begin), kMaxChunkTextBytes));
    JsonObject metadata;
    metadata.Add("path", path).Add("name", chunk.qualified_name).Add("kind", KindName(chunk.kind));
    AddLines(chunk, parsed.cells, metadata);
    if (chunk.part == 0) first_part = items[i].id;
    if (chunk.part > 0 && chunk.kind >= ChunkKind::kFunction) metadata.Add("part_of", first_part);
    metadata.Add(kSourceKey, path).Add(kDigestKey, digest).Add(kFileDigestKey, file_digest);
    items[i].metadata = metadata.Finish();
  }
  return items;
}

size_t ChunkItemBytes(const std::string& path, const python::ParsedFile& parsed) {
  constexpr size_t kOtherMetadataBytes = 200;
  size_t bytes = 0;
  for (const python::Chunk& chunk : parsed.chunks) {
    bytes += sizeof(Record) + kOtherMetadataBytes + chunk.end - chunk.begin +
             3 * (path.size() + chunk.qualified_name.size());
  }
  return bytes;
}

}  // namespace tercet::indexing
