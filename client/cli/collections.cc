// tercet collections

#include <filesystem>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/collection_commands.h"
#include "client/cli/items.h"
#include "client/cli/output.h"

namespace tercet::cli {
namespace {

std::string ModelOf(const v1::Collection& collection) {
  return Cat(collection.model(), collection.revision().empty() ? "" : "@", collection.revision());
}

absl::Status Export(const Scope& scope, Client& client) {
  ASSIGN_OR_RETURN(const v1::Collection collection, Describe(client, scope.collection));
  v1::ExportRequest request;
  request.set_collection(scope.collection);
  ASSIGN_OR_RETURN(*request.mutable_filter(), scope.Filter());
  return ForEachItem(client, request, [&](const v1::Item& item) {
    JsonObject line;
    line.AddRaw("id", ItemLabel(item).id_json)
        .Add("text", item.text())
        .AddRaw("metadata", OwnMetadata(item));
    PrintRaw(line.Add("model", ModelOf(collection))
                 .AddRaw("vector", JsonFloats(Unpacked<float>(item.vector())))
                 .Finish());
    return absl::OkStatus();
  });
}

absl::Status Delete(const CollectionsCommand& command, Client& client, bool json) {
  v1::DeleteRequest request;
  request.set_collection(command.scope.collection);
  request.mutable_ids()->Add(command.ids.begin(), command.ids.end());
  ASSIGN_OR_RETURN(*request.mutable_filter(), command.scope.Filter());
  ASSIGN_OR_RETURN(const v1::DeleteResponse response, client.Delete(request));
  json ? PrintRaw(JsonObject().Add("deleted", response.deleted_count()).Finish())
       : Print(Cat("Deleted ", Count(response.deleted_count(), "item"), "."));
  return absl::OkStatus();
}

absl::Status Drop(const std::string& name, Client& client, bool json) {
  RETURN_IF_ERROR(DropCollection(client, name));
  json ? PrintRaw(JsonObject().Add("dropped", name).Finish()) : Print(Cat("Dropped ", name, "."));
  return absl::OkStatus();
}

absl::Status List(const std::string& name, Client& client, bool json) {
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> all, Chosen(client, name));
  for (const v1::Collection& one : all)
    json ? PrintRaw(CollectionToJson(one).Finish()) : Print(CollectionText(one));
  if (all.empty() && !json) Print("There are no collections. `tercet index` makes one.");
  return absl::OkStatus();
}

absl::Status Act(const CollectionsCommand& command, Client& client, bool json) {
  const Scope& scope = command.scope;
  const bool copies = command.action == "copy" || command.action == "move";
  if (!copies && !command.to.empty()) return Invalid("only copy and move take --to");
  if (command.action != "list" && !copies && scope.collection.empty())
    return Invalid(command.action, " needs a collection's name");
  if (command.action == "delete") return Delete(command, client, json);
  if (!command.ids.empty()) return Invalid("only delete takes ids");
  if (command.action == "export") return Export(scope, client);
  if (!scope.filter.empty() || !scope.paths.empty())
    return Invalid("only delete and export take --filter and --path");
  if (copies) return CopyCollections(command, client, json);
  return command.action == "drop" ? Drop(scope.collection, client, json)
                                  : List(scope.collection, client, json);
}

}  // namespace

absl::StatusOr<std::string> Scope::Filter() const {
  if (!filter.empty()) RETURN_IF_ERROR(Annotate(JsonDocument::Parse(filter).status(), "--filter"));
  if (paths.empty()) return filter;
  std::vector<std::string> any;
  for (const std::string& given : paths) {
    if (given.empty()) return Invalid("--path is empty");
    const std::string path = SourcePath(given);
    const std::string below =
        JsonObject().Add("$prefix", path.ends_with('/') ? path : path + "/").Finish();
    for (const char* key : {kSourceKey, "path"}) {
      any.push_back(JsonObject().Add(key, path).Finish());
      any.push_back(JsonObject().AddRaw(key, below).Finish());
    }
  }
  return JsonObject().AddArray("$or", any).AddRaw("$and", Cat("[", filter, "]")).Finish();
}

absl::StatusOr<v1::Collection> Describe(Client& client, const std::string& name) {
  v1::DescribeCollectionRequest request;
  request.set_collection(name);
  ASSIGN_OR_RETURN(const v1::DescribeCollectionResponse response,
                   client.DescribeCollection(request));
  return response.collection();
}

absl::Status DropCollection(Client& client, const std::string& name) {
  v1::DropCollectionRequest request;
  request.set_collection(name);
  return client.DropCollection(request).status();
}

absl::StatusOr<std::vector<v1::Collection>> Chosen(Client& client, const std::string& name) {
  if (!name.empty()) {
    ASSIGN_OR_RETURN(v1::Collection one, Describe(client, name));
    return std::vector{std::move(one)};
  }
  ASSIGN_OR_RETURN(const v1::ListCollectionsResponse all, client.ListCollections({}));
  return std::vector(all.collections().begin(), all.collections().end());
}

JsonObject CollectionToJson(const v1::Collection& collection) {
  JsonObject json;
  json.Add("collection", collection.name())
      .Add("items", collection.item_count())
      .Add("dimensions", collection.dimensions());
  json.Add("model", collection.model()).Add("revision", collection.revision());
  json.Add("host_bytes", collection.host_bytes()).Add("gpu_bytes", collection.gpu_bytes());
  return json;
}

std::string CollectionText(const v1::Collection& collection) {
  return Cat(collection.name(), ": ", Count(collection.item_count(), "item"), " of ",
             Count(collection.dimensions(), "dimension"),
             collection.model().empty() ? "" : ", from ", collection.model());
}

absl::StatusOr<ExitCode> Run(const CollectionsCommand& command, Client& client, bool json) {
  RETURN_IF_ERROR(Act(command, client, json));
  return kAllWell;
}

}  // namespace tercet::cli
