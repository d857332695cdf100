// Makes a collection's item of one line of JSON Lines.

#ifndef TERCET_CLIENT_LIB_SOURCES_RECORD_ITEM_H_
#define TERCET_CLIENT_LIB_SOURCES_RECORD_ITEM_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/lib/files/text_file.h"
#include "tercet/v1/collections.pb.h"

namespace tercet::sources {

struct RecordItem {
  v1::Item item;
  std::string digest;
  std::string model;  // That made its vector, if it says.
};

// A record has `text`, `vector` or both, and may have `id`, `model` and `metadata`. Its other keys
// are metadata too. With no id it gets its file and line, or from standard input its digest.
absl::StatusOr<RecordItem> ItemOfRecord(const std::string& path, const files::Line& line);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_RECORD_ITEM_H_
