// Items as `tercet index` makes them, and as the other commands show them.

#ifndef TERCET_CLIENT_CLI_ITEMS_H_
#define TERCET_CLIENT_CLI_ITEMS_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "client/cpp/client.h"

namespace tercet::cli {

// What `index` adds to an item's metadata: the file that it is from, a hash that shows a change,
// and the id of a record whose id is a number.
inline constexpr char kSourceKey[] = "_source";
inline constexpr char kDigestKey[] = "_digest";
inline constexpr char kNumberKey[] = "_id";

// The name under which a file is indexed: absolute, with the links among its folders resolved.
std::string SourcePath(const std::string& path);

struct ItemLabel {
  explicit ItemLabel(const v1::Item& item);

  // Such as "src/net.py:12", or the id.
  std::string Place() const;
  // An object that is still open, with `id`, and the place and name if it has them.
  JsonObject ToJson() const;

  std::string id;
  std::string id_json;
  std::string path;  // From the working folder, if it is under it.
  std::string name;
  int64_t cell = 0;
  int64_t line = 0;
  int64_t end_line = 0;
};

// The item's metadata as JSON on one line, without what `index` adds for itself.
std::string OwnMetadata(const v1::Item& item);

// Its lines, less their common indentation, with tabs as spaces.
std::vector<std::string> DedentedLines(std::string_view text);

// Calls `take` with every item of an export, page by page, until it fails.
absl::Status ForEachItem(Client& client, v1::ExportRequest request,
                         const std::function<absl::Status(v1::Item&)>& take);

// The values in packed bytes.
template <typename T>
std::vector<T> Unpacked(const std::string& bytes) {
  const auto* values = reinterpret_cast<const T*>(bytes.data());
  return {values, values + bytes.size() / sizeof(T)};
}

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_ITEMS_H_
