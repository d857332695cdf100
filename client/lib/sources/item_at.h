// Finds the item that indexing would make of one line of a file.

#ifndef TERCET_CLIENT_LIB_SOURCES_ITEM_AT_H_
#define TERCET_CLIENT_LIB_SOURCES_ITEM_AT_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/sources/record_item.h"

namespace tercet::sources {

// The chunk or record at `line`. It reads the file as it is now,
// so the item need not be in any collection.
absl::StatusOr<RecordItem> ItemAt(Client& client, const std::string& file, int line);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_ITEM_AT_H_
