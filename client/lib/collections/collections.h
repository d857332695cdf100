// Reads a server's collections and their items.

#ifndef TERCET_CLIENT_LIB_COLLECTIONS_COLLECTIONS_H_
#define TERCET_CLIENT_LIB_COLLECTIONS_COLLECTIONS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::collections {

// Chooses the items that match `metadata`, are from one of `paths`, and are in `language`. An empty
// part allows all.
struct ItemFilter {
  bool empty() const { return metadata.empty() && paths.empty() && language.empty(); }
  // As a request's `filter`.
  absl::StatusOr<std::string> ToJson() const;

  std::string metadata;            // A filter, as JSON.
  std::vector<std::string> paths;  // Files and folders on this machine.
  std::string language;
};

// Those of the filter's paths that no item of the collection is from.
absl::StatusOr<std::vector<std::string>> PathsWithNoItem(Client& client,
                                                         const std::string& collection,
                                                         const ItemFilter& filter);

absl::StatusOr<v1::Collection> Describe(Client& client, const std::string& name);
// The collection of that name, or all of them if `name` is empty.
absl::StatusOr<std::vector<v1::Collection>> DescribeOneOrAll(Client& client,
                                                             const std::string& name);
absl::Status Drop(Client& client, const std::string& name);

// Calls `take` with every item of an export, page by page, until it fails.
absl::Status ForEachItem(Client& client, v1::ExportRequest request,
                         const std::function<absl::Status(v1::Item&)>& take);

// The numbers in one of the API's packed `bytes` fields, such as an item's vector.
template <typename T>
std::vector<T> Unpacked(const std::string& bytes) {
  const auto* values = reinterpret_cast<const T*>(bytes.data());
  return {values, values + bytes.size() / sizeof(T)};
}

}  // namespace tercet::collections

#endif  // TERCET_CLIENT_LIB_COLLECTIONS_COLLECTIONS_H_
