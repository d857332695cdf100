// The commands that work on a collection.

#ifndef TERCET_CLIENT_CLI_COLLECTION_COMMANDS_H_
#define TERCET_CLIENT_CLI_COLLECTION_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "client/cli/commands.h"

namespace tercet::cli {

struct IndexCommand {
  std::string collection;
  FileSearch search;
  std::string model;         // Of records' vectors that name none.
  v1::UpsertRequest upsert;  // Its options.
  bool prune = false;
};
absl::StatusOr<ExitCode> Run(const IndexCommand& command, Client& client, bool json);

// Which items a command looks at.
struct Scope {
  // As JSON; empty for all.
  absl::StatusOr<std::string> Filter() const;

  std::string collection;
  std::string filter;
  std::vector<std::string> paths;
};

struct SearchCommand {
  Scope scope;
  std::vector<std::string> words;
  std::string queries;  // A file.
  std::string like;     // FILE:LINE
  v1::SearchRequest request;
};
absl::StatusOr<ExitCode> Run(const SearchCommand& command, Client& client, bool json);

struct DuplicatesCommand {
  Scope scope;
  v1::FindDuplicatesRequest request;
  std::optional<double> fail_over;  // A percentage of lines.
};
absl::StatusOr<ExitCode> Run(const DuplicatesCommand& command, Client& client, bool json);

struct ClusterCommand {
  Scope scope;
  v1::ClusterRequest request;
  std::string html;
};
absl::StatusOr<ExitCode> Run(const ClusterCommand& command, Client& client, bool json);

struct CollectionsCommand {
  std::string action = "list";
  Scope scope;
  std::vector<std::string> ids;
  std::string to;
};
absl::StatusOr<ExitCode> Run(const CollectionsCommand& command, Client& client, bool json);
absl::Status CopyCollections(const CollectionsCommand& command, Client& client, bool json);

// The one of that name, or with no name all.
absl::StatusOr<std::vector<v1::Collection>> Chosen(Client& client, const std::string& name);
absl::StatusOr<v1::Collection> Describe(Client& client, const std::string& name);
absl::Status DropCollection(Client& client, const std::string& name);
// An object that is still open.
JsonObject CollectionToJson(const v1::Collection& collection);
std::string CollectionText(const v1::Collection& collection);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COLLECTION_COMMANDS_H_
