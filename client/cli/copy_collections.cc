// tercet collections copy, and move

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/store_url.h"
#include "client/cli/collection_commands.h"
#include "client/cli/items.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"

namespace tercet::cli {
namespace {

constexpr size_t kBatchBytes = 16 << 20;

absl::Status CopyItems(const v1::Collection& collection, Client& from, Client& to) {
  v1::UpsertRequest blank;
  blank.set_collection(collection.name());
  blank.set_model(collection.model());
  v1::UpsertRequest batch = blank;
  size_t bytes = 0;
  int64_t count = 0;
  uint64_t copied = 0;
  const auto flush = [&] {
    if (std::exchange(bytes, 0) == 0) return absl::OkStatus();
    return to.Upsert(std::exchange(batch, blank)).status();
  };
  v1::ExportRequest request;
  request.set_collection(collection.name());
  Progress progress("Copied", "item");
  RETURN_IF_ERROR(ForEachItem(from, request, [&](v1::Item& item) {
    bytes += item.ByteSizeLong();
    copied = Hash(item.SerializeAsString(), copied);
    *batch.add_items() = std::move(item);
    progress.Show(++count, collection.item_count());
    return bytes >= kBatchBytes ? flush() : absl::OkStatus();
  }));
  RETURN_IF_ERROR(flush());
  uint64_t held = 0;
  RETURN_IF_ERROR(ForEachItem(from, request, [&](const v1::Item& item) {
    held = Hash(item.SerializeAsString(), held);
    return absl::OkStatus();
  }));
  if (held == copied) return absl::OkStatus();
  return absl::AbortedError("it changed while it was copied; stop its writers, and try again");
}

absl::Status Copy(const v1::Collection& collection, Client& from, Client& to) {
  v1::CreateCollectionRequest request;
  request.set_collection(collection.name());
  request.set_model(collection.model());
  request.set_revision(collection.revision());
  request.set_dimensions(collection.dimensions());
  RETURN_IF_ERROR(to.CreateCollection(request).status());
  const absl::Status status = CopyItems(collection, from, to);
  // Half a copy must not pass for a whole one.
  if (!status.ok()) DropCollection(to, collection.name()).IgnoreError();
  return status;
}

}  // namespace

absl::Status CopyCollections(const CollectionsCommand& command, Client& client, bool json) {
  const bool is_url = IsPostgresUrl(command.to);
  // A server's address, or a mistyped URL, must not become a file's name.
  if (command.to.empty() || (!is_url && command.to.find(':') != std::string::npos))
    return Invalid(command.action, " needs --to, a SQLite file or a postgresql:// URL");
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> all, Chosen(client, command.scope.collection));
  if (all.empty()) return Invalid("there is no collection to ", command.action);
  ASSIGN_OR_RETURN(const std::unique_ptr<Client> to,
                   Client::StartLocal(ProgramFolder() + "/tercetd",
                                      {"--device=cpu", "--model=none", "--store=" + command.to}));
  for (const v1::Collection& collection : all) {
    const absl::StatusOr<v1::Collection> existing = Describe(*to, collection.name());
    if (existing.ok())
      return Invalid(
          "--to already has a collection '", collection.name(), "', with ", existing->item_count(),
          " items against this one's ", collection.item_count(),
          ". If an interrupted copy left it, drop it there; or name the others one by one");
    if (!absl::IsNotFound(existing.status())) return Annotate(existing.status(), "--to");
  }
  const bool moves = command.action == "move";
  for (const v1::Collection& collection : all) {
    RETURN_IF_ERROR(Annotate(Copy(collection, client, *to), collection.name()));
    if (moves) RETURN_IF_ERROR(DropCollection(client, collection.name()));
    json ? PrintRaw(JsonObject()
                        .Add(moves ? "moved" : "copied", collection.name())
                        .Add("items", collection.item_count())
                        .Finish())
         : Print(Cat(moves ? "Moved " : "Copied ", CollectionText(collection), ", to ",
                     is_url ? "PostgreSQL" : command.to));
  }
  return absl::OkStatus();
}

}  // namespace tercet::cli
