// tercet collections

#include "client/lib/collections/collections.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/indexed_items.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/store_url.h"
#include "base/unix_time.h"
#include "client/cli/client_command.h"
#include "client/cli/collection_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/output/print.h"
#include "client/cli/output/progress.h"
#include "client/cli/server_program.h"
#include "client/lib/collections/backup.h"
#include "client/lib/collections/transfer.h"

namespace tercet::cli {
namespace {

class CollectionsCommand final : public ClientCommand {
 public:
  CollectionsCommand()
      : ClientCommand("collections",
                      "List, export, copy, back up, restore or drop collections, or delete items") {
  }

 private:
  void AddFlags(Flags& flags) override {
    AddStoreFlag(flags);
    flags.Add("action", action_, "What to do")
        .OneOf(
            {"list", "describe", "export", "delete", "drop", "copy", "move", "backup", "restore"})
        .ShowDefault();
    flags.Add("name", collection_, "The collection's name; for backup and restore, the file")
        .Utf8();
    flags
        .Add("ids", ids_,
             "The items to delete, or the collections to back up or restore; by default, all "
             "collections")
        .Utf8();
    flags.Add("--to", to_, "The store to copy or move to: a SQLite file, or a postgresql:// URL");
    flags.AddSwitch("--replace", replace_, "Restore over collections that exist");
    AddExpiresInFlag(flags, expires_in_seconds_, "Restore with a new expiry, such as 12h or 7d");
    flags.AddSwitch("--no-expiry", no_expiry_, "Restore with no expiry").Excludes("--expires-in");
    AddFilterFlags(flags, filter_);
  }

  // A private server's store is seldom the one to back up or change.
  bool NeedsRunningServer() const override { return action_ != "list"; }
  absl::StatusOr<ExitCode> Call(Client& client) override {
    RETURN_IF_ERROR(Act(client));
    return kAllWell;
  }

  absl::Status Act(Client& client) const;
  absl::Status List(Client& client) const;
  absl::Status Export(Client& client) const;
  absl::Status Delete(Client& client) const;
  absl::Status Drop(Client& client) const;
  absl::Status CopyOrMove(Client& client) const;
  absl::Status Backup(Client& client) const;
  absl::Status Restore(Client& client) const;

  // Prints the one of the two that --json chooses.
  void PrintEither(JsonObject object, const std::string& text) const {
    if (json()) return PrintRaw(object.Finish());
    Print(text);
  }

  std::string action_ = "list";
  std::string collection_;
  collections::ItemFilter filter_;
  std::vector<std::string> ids_;
  std::string to_;
  bool replace_ = false;
  int64_t expires_in_seconds_ = 0;
  bool no_expiry_ = false;
};

absl::Status CollectionsCommand::Act(Client& client) const {
  const bool copies = action_ == "copy" || action_ == "move";
  if (!copies && !to_.empty()) return Invalid("only copy and move take --to");
  if (action_ != "restore" && (replace_ || no_expiry_ || expires_in_seconds_ > 0))
    return Invalid("only restore takes --replace, --expires-in and --no-expiry");
  const bool has_file = action_ == "backup" || action_ == "restore";
  if (action_ != "list" && !copies && collection_.empty())
    return Invalid(action_, has_file ? " needs a file's name" : " needs a collection's name");
  if (action_ == "delete" || action_ == "export")
    RETURN_IF_ERROR(WarnOfUnmatchedPaths(client, collection_, filter_).status());
  if (action_ == "delete") return Delete(client);
  if (!ids_.empty() && !has_file) return Invalid("only delete takes ids");
  if (action_ == "export") return Export(client);
  if (!filter_.empty())
    return Invalid("only delete and export take --filter, --path and --language");
  if (copies) return CopyOrMove(client);
  if (has_file) return action_ == "backup" ? Backup(client) : Restore(client);
  return action_ == "drop" ? Drop(client) : List(client);
}

absl::Status CollectionsCommand::List(Client& client) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> all,
                   collections::DescribeOneOrAll(client, collection_));
  for (const v1::Collection& one : all) PrintEither(CollectionToJson(one), CollectionText(one));
  if (all.empty() && !json()) Print("There are no collections. `tercet index` makes one.");
  return absl::OkStatus();
}

absl::Status CollectionsCommand::Export(Client& client) const {
  ASSIGN_OR_RETURN(const v1::Collection about, collections::Describe(client, collection_));
  const std::string made_by =
      Cat(about.model(), about.revision().empty() ? "" : "@", about.revision());
  v1::ExportRequest request;
  request.set_collection(collection_);
  ASSIGN_OR_RETURN(*request.mutable_filter(), filter_.ToJson());
  return collections::ForEachItem(client, request, [&](const v1::Item& item) {
    JsonObject line;
    line.AddRaw("id", ItemLabel(item).id_json)
        .Add("text", item.text())
        .AddRaw("metadata", OwnMetadata(item));
    if (!item.metadata().ends_with(kPendingEnding))
      line.Add("model", made_by)
          .AddRaw("vector", JsonFloats(collections::Unpacked<float>(item.vector())));
    PrintRaw(line.Finish());
    return absl::OkStatus();
  });
}

absl::Status CollectionsCommand::Delete(Client& client) const {
  v1::DeleteRequest request;
  request.set_collection(collection_);
  request.mutable_ids()->Add(ids_.begin(), ids_.end());
  ASSIGN_OR_RETURN(*request.mutable_filter(), filter_.ToJson());
  ASSIGN_OR_RETURN(const v1::DeleteResponse response, client.Delete(request));
  PrintEither(JsonObject().Add("deleted", response.deleted_count()),
              Cat("Deleted ", Count(response.deleted_count(), "item"), "."));
  return absl::OkStatus();
}

absl::Status CollectionsCommand::Drop(Client& client) const {
  RETURN_IF_ERROR(collections::Drop(client, collection_));
  PrintEither(JsonObject().Add("dropped", collection_), Cat("Dropped ", collection_, "."));
  return absl::OkStatus();
}

absl::Status CollectionsCommand::CopyOrMove(Client& client) const {
  const bool is_url = IsPostgresUrl(to_);
  // A server's address, or a mistyped URL, must not become a file's name.
  if (to_.empty() || (!is_url && to_.find(':') != std::string::npos))
    return Invalid(action_, " needs --to, a SQLite file or a postgresql:// URL");
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> all,
                   collections::DescribeOneOrAll(client, collection_));
  if (all.empty()) return Invalid("there is no collection to ", action_);
  const ServerSettings settings = {.device = "cpu", .model = "none", .store = to_};
  ASSIGN_OR_RETURN(const std::unique_ptr<Client> to,
                   Client::StartLocal(ServerProgram(), settings.ToFlags()));
  RETURN_IF_ERROR(Annotate(
      collections::CheckNamesAreFree(*to, all, "drop it there, or name the others one by one"),
      "--to"));
  const bool moves = action_ == "move";
  for (const v1::Collection& one : all) {
    Progress progress("Copied", "item");
    const collections::CopyOptions options = {moves, std::bind_front(&Progress::Show, &progress)};
    ASSIGN_OR_RETURN(const v1::Collection copy,
                     Annotate(collections::Copy(one.name(), client, *to, options), one.name()));
    PrintEither(
        JsonObject().Add(moves ? "moved" : "copied", copy.name()).Add("items", copy.item_count()),
        Cat(moves ? "Moved " : "Copied ", CollectionText(copy), ", to ",
            is_url ? "PostgreSQL" : to_));
  }
  return absl::OkStatus();
}

absl::Status CollectionsCommand::Backup(Client& client) const {
  Progress progress("Backed up", "item");
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> written,
                   collections::Backup(client, /*path=*/collection_, {ids_.begin(), ids_.end()},
                                       std::bind_front(&Progress::Show, &progress)));
  for (const v1::Collection& one : written) {
    PrintEither(JsonObject().Add("backed_up", one.name()).Add("items", one.item_count()),
                Cat("Backed up ", CollectionText(one)));
  }
  if (written.empty()) PrintError("there are no collections, so the backup holds none");
  return absl::OkStatus();
}

absl::Status CollectionsCommand::Restore(Client& client) const {
  Progress progress("Restored", "item");
  collections::RestoreOptions options = {.names = {ids_.begin(), ids_.end()}, .replace = replace_};
  if (no_expiry_) options.expiry = 0;
  if (expires_in_seconds_ > 0) options.expiry = UnixSecondsNow() + expires_in_seconds_ + 1;
  options.on_items = std::bind_front(&Progress::Show, &progress);
  options.on_restored = [&](const v1::Collection& one) {
    PrintEither(JsonObject().Add("restored", one.name()).Add("items", one.item_count()),
                Cat("Restored ", CollectionText(one)));
  };
  options.on_expired = [](const v1::Collection& one) {
    PrintError(Cat(one.name(), " expired at ", UtcText(one.expiry_unix_seconds()),
                   ", so it is left out; --expires-in or --no-expiry would restore it"));
  };
  return collections::Restore(client, /*path=*/collection_, options);
}

}  // namespace

std::unique_ptr<Command> NewCollectionsCommand() { return std::make_unique<CollectionsCommand>(); }

}  // namespace tercet::cli
