#include "client/lib/sources/item_at.h"

#include <utility>

#include "base/indexed_items.h"
#include "base/json.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "client/lib/sources/file_entries.h"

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

  v1::ChunkSourcesRequest request;
  ASSIGN_OR_RETURN(std::string content, files::ReadSource(file));
  AddFileEntries(path, std::move(content), *request.mutable_files());
  ASSIGN_OR_RETURN(v1::ChunkSourcesResponse chunks, client.ChunkSources(std::move(request)));
  if (!chunks.errors().empty()) return Invalid(file, ": ", chunks.errors(0).error().message());
  for (v1::Item& item : *chunks.mutable_items()) {
    ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(item.metadata()));
    const Json& metadata = document.root();
    if (metadata["cell"].present())
      return Invalid("--like takes no notebook, since its lines are counted by cell");
    if (line >= metadata["line"].Int() && line <= metadata["end_line"].Int())
      return RecordItem{std::move(item)};
  }
  return no_code;
}

}  // namespace tercet::sources
