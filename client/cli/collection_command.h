// The base of the commands that work on one collection: a named one, or else that of the working
// folder's repository.

#ifndef TERCET_CLIENT_CLI_COLLECTION_COMMAND_H_
#define TERCET_CLIENT_CLI_COLLECTION_COMMAND_H_

#include <memory>
#include <string>

#include "client/cli/client_command.h"
#include "client/cli/output/progress.h"
#include "client/lib/collections/collections.h"
#include "client/lib/sources/folder_index.h"

namespace tercet::cli {

class CollectionCommand : public ClientCommand {
 public:
  using ClientCommand::ClientCommand;

 protected:
  // --collection and --store.
  void AddCollectionFlags(Flags& flags);

  // Options that print their errors and progress, and that have the model.
  sources::IndexOptions WithReporting(sources::IndexOptions options);
  // Unless a collection was named, it brings that of the working folder up to date.
  absl::Status RefreshUnlessNamed(Client& client, bool needs_vectors);
  absl::Status RefreshFolder(Client& client, const std::string& folder, bool needs_vectors,
                             sources::IndexOptions options = {});

  bool is_named() const { return !named_.empty(); }
  const std::string& collection() const {
    return folder_index_ ? folder_index_->collection() : named_;
  }
  // Only after a refresh.
  sources::FolderIndex& folder_index() { return *folder_index_; }

 private:
  bool NeedsRunningServer() const override { return is_named(); }

  std::string named_;
  std::unique_ptr<sources::FolderIndex> folder_index_;
  Progress files_{"Indexed", "file"};
  Progress records_{"Indexed", "record"};
  Progress vectors_{"Embedded", "item"};
};

// Prints a warning for each --path that no item is from. It returns kFailed if one of those does
// not exist either, and so is likely mistyped.
absl::StatusOr<ExitCode> WarnOfUnmatchedPaths(Client& client, const std::string& collection,
                                              const collections::ItemFilter& filter);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COLLECTION_COMMAND_H_
