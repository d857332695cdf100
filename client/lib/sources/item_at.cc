#include "client/lib/sources/item_at.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/indexed_items.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"

namespace tercet::sources {

absl::StatusOr<RecordItem> ItemAt(Client& client, const std::string& file, int line) {
  const std::string path = files::SourcePath(file);
  absl::Status no_code = Invalid("there is no code at ", file, ":", line);
  if (IsJsonLines(file)) {
    ASSIGN_OR_RETURN(const std::string text, files::ReadText(file));
    for (const files::Line& record : files::SplitLines(text)) {
      if (record.number == line) return Annotate(ItemOfRecord(path, record), Cat(file, ":", line));
    }
    return no_code;
  }

  std::vector<v1::SourceFile> sources(1);
  ASSIGN_OR_RETURN(*sources[0].mutable_source(), files::ReadSource(file));
  sources[0].set_format(files::SourceFormatOf(file));
  v1::ParseOptions options;
  options.set_include_chunks(true);
  ASSIGN_OR_RETURN(const std::vector<v1::ParseResult> results, client.Parse(options, sources));
  const v1::ParseResult& parsed = results[0];
  if (parsed.has_error()) return Invalid(file, ": ", parsed.error().message());
  if (!parsed.cells().empty())
    return Invalid("--like takes no notebook, since its lines are counted by cell");

  const std::string_view text =
      parsed.decoded_text().empty() ? sources[0].source() : parsed.decoded_text();
  ChunkIds ids(path);
  for (const v1::Chunk& chunk : parsed.chunks()) {
    const std::string_view code = text.substr(chunk.begin(), chunk.end() - chunk.begin());
    const bool between_definitions = chunk.kind() == v1::CHUNK_KIND_MODULE ||
                                     (chunk.kind() == v1::CHUNK_KIND_CLASS && chunk.part() > 0);
    std::optional<std::string> id =
        ids.Next(chunk.qualified_name(), code.size(), between_definitions);
    if (!id || line < chunk.line() || line > chunk.end_line()) continue;
    RecordItem found;
    found.item.set_id(*std::move(id));
    found.item.set_text(RepairUtf8(Utf8Prefix(code, kMaxChunkTextBytes)));
    return found;
  }
  return no_code;
}

}  // namespace tercet::sources
