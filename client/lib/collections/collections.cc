#include "client/lib/collections/collections.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "base/indexed_items.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/path_text.h"
#include "base/status.h"
#include "client/lib/files/checkout_finder.h"
#include "client/lib/files/source_file.h"

namespace tercet::collections {
namespace {

void AddPathConditions(const char* key, const std::string& path, std::vector<std::string>& any) {
  any.push_back(JsonObject().Add(key, path).Finish());
  const std::string below = JsonObject().Add("$prefix", WithoutFinalSlash(path) + "/").Finish();
  any.push_back(JsonObject().AddRaw(key, below).Finish());
}

absl::StatusOr<std::string> PathsCondition(const std::vector<std::string>& paths) {
  files::CheckoutFinder checkouts;
  std::vector<std::string> any;
  for (const std::string& given : paths) {
    if (given.empty()) return Invalid("--path is empty");
    const std::string path = files::SourcePath(given);
    for (const char* key : {kSourceKey, "path"}) AddPathConditions(key, path, any);
    if (const files::Checkout* in = checkouts.Find(path); in != nullptr && !in->repository.empty())
      AddPathConditions(kPlaceKey, PlaceIn(in->repository, path.substr(in->top.size())), any);
  }
  return JsonObject().AddArray("$or", any).Finish();
}

std::string LanguageCondition(const std::string& language) {
  const std::string lower = absl::AsciiStrToLower(language);
  std::vector<std::string> any = {JsonObject().Add("language", language).Finish(),
                                  JsonObject().Add("language", lower).Finish()};
  // A release's chunks are all Python, and do not say so.
  if (lower == "python")
    any.emplace_back(R"({"language": {"$exists": false}, "end_line": {"$exists": true}})");
  return JsonObject().AddArray("$or", any).Finish();
}

}  // namespace

absl::StatusOr<std::string> ItemFilter::ToJson() const {
  std::vector<std::string> all;
  if (!metadata.empty()) {
    RETURN_IF_ERROR(Annotate(JsonDocument::Parse(metadata).status(), "--filter"));
    all.push_back(metadata);
  }
  if (!paths.empty()) {
    ASSIGN_OR_RETURN(all.emplace_back(), PathsCondition(paths));
  }
  if (!language.empty()) all.push_back(LanguageCondition(language));
  if (all.size() <= 1) return all.empty() ? "" : all[0];
  return JsonObject().AddArray("$and", all).Finish();
}

absl::StatusOr<std::vector<std::string>> PathsWithNoItem(Client& client,
                                                         const std::string& collection,
                                                         const ItemFilter& filter) {
  std::vector<std::string> unmatched;
  for (const std::string& path : filter.paths) {
    v1::ExportRequest request;
    request.set_collection(collection);
    request.set_page_size(1);
    request.set_omit_text(true);
    request.set_omit_vectors(true);
    ASSIGN_OR_RETURN(*request.mutable_filter(), PathsCondition({path}));
    bool found = false;
    const absl::Status status = ForEachItem(client, request, [&](const v1::Item& /*item*/) {
      found = true;
      return absl::CancelledError();
    });
    if (found) continue;
    RETURN_IF_ERROR(status);
    unmatched.push_back(path);
  }
  return unmatched;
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
