// Makes items of Python files and of JSON Lines.

#ifndef TERCET_CLIENT_CLI_ITEM_SOURCES_H_
#define TERCET_CLIENT_CLI_ITEM_SOURCES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/files/text_file.h"

namespace tercet::cli {

bool IsJsonLines(const std::string& path);

// One for each chunk that says something. `path` is from SourcePath, and `parsed` has chunks.
std::vector<v1::Item> ItemsOfChunks(const std::string& path, std::string_view source,
                                    const v1::ParseResult& parsed);

struct RecordItem {
  v1::Item item;
  std::string digest;
  std::string model;  // That made its vector, if it says.
};

// A record has `text`, `vector` or both, and may have `id`, `model` and `metadata`. Its other keys
// are metadata too. With no id it gets its file and line, or from standard input its digest.
absl::StatusOr<RecordItem> ItemOfRecord(const std::string& path, const files::Line& line);

// Of a source, and of how many items it gave, so that a missing one shows too.
std::string DigestOf(std::string_view bytes, size_t items = 1);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_ITEM_SOURCES_H_
