#include "client/lib/collections/collections.h"

#include <utility>

#include "base/indexed_items.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"

namespace tercet::collections {

absl::StatusOr<std::string> ItemFilter::ToJson() const {
  if (!metadata.empty())
    RETURN_IF_ERROR(Annotate(JsonDocument::Parse(metadata).status(), "--filter"));
  if (paths.empty()) return metadata;
  std::vector<std::string> any;
  for (const std::string& given : paths) {
    if (given.empty()) return Invalid("--path is empty");
    const std::string path = files::SourcePath(given);
    const std::string below =
        JsonObject().Add("$prefix", path.ends_with('/') ? path : path + "/").Finish();
    for (const char* key : {kSourceKey, "path"}) {
      any.push_back(JsonObject().Add(key, path).Finish());
      any.push_back(JsonObject().AddRaw(key, below).Finish());
    }
  }
  return JsonObject().AddArray("$or", any).AddRaw("$and", Cat("[", metadata, "]")).Finish();
}

absl::StatusOr<v1::Collection> Describe(Client& client, const std::string& name) {
  v1::DescribeCollectionRequest request;
  request.set_collection(name);
  ASSIGN_OR_RETURN(const v1::DescribeCollectionResponse response,
                   client.DescribeCollection(request));
  return response.collection();
}

absl::Status Drop(Client& client, const std::string& name) {
  v1::DropCollectionRequest request;
  request.set_collection(name);
  return client.DropCollection(request).status();
}

absl::StatusOr<std::vector<v1::Collection>> DescribeOneOrAll(Client& client,
                                                             const std::string& name) {
  if (!name.empty()) {
    ASSIGN_OR_RETURN(v1::Collection one, Describe(client, name));
    return std::vector{std::move(one)};
  }
  ASSIGN_OR_RETURN(const v1::ListCollectionsResponse all, client.ListCollections({}));
  return std::vector(all.collections().begin(), all.collections().end());
}

absl::Status ForEachItem(Client& client, v1::ExportRequest request,
                         const std::function<absl::Status(v1::Item&)>& take) {
  do {
    ASSIGN_OR_RETURN(v1::ExportResponse page, client.Export(request));
    for (v1::Item& item : *page.mutable_items()) RETURN_IF_ERROR(take(item));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

}  // namespace tercet::collections
