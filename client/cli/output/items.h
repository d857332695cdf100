// How commands show a collection and its items.

#ifndef TERCET_CLIENT_CLI_OUTPUT_ITEMS_H_
#define TERCET_CLIENT_CLI_OUTPUT_ITEMS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.h"
#include "tercet/v1/collections.pb.h"

namespace tercet::cli {

struct ItemLabel {
  explicit ItemLabel(const v1::Item& item);

  // Such as "src/net.py:12", or the id.
  std::string Place() const;
  // A JSON object with the item's id, and its place and name if it has them. More can be added.
  JsonObject ToJson() const;

  std::string id;
  std::string id_json;
  std::string path;  // From the working folder, if it is under it.
  std::string whole_path;
  std::string relative_path;  // In its repository.
  bool in_repository = false;
  std::string name;
  int64_t cell = 0;
  int64_t line = 0;
  int64_t end_line = 0;
};

// The item's metadata as JSON on one line, without what `index` adds for itself. Its path is in the
// working folder's checkout, if that is of its repository.
std::string OwnMetadata(const v1::Item& item);

// Its lines, less their common indentation, with tabs as spaces.
std::vector<std::string> DedentedLines(std::string_view text);

// The caller may add more keys to the result.
JsonObject CollectionToJson(const v1::Collection& collection);
std::string CollectionText(const v1::Collection& collection);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_ITEMS_H_
