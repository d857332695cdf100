// Gathers the changes of `tercet index` into batches, and writes them.

#ifndef TERCET_CLIENT_CLI_INDEX_WRITER_H_
#define TERCET_CLIENT_CLI_INDEX_WRITER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/cli/output/print.h"
#include "client/cli/output/progress.h"
#include "client/cpp/client.h"

namespace tercet::cli {

class IndexWriter {
 public:
  // What is written whole or not at all: a Python file's items, or one record.
  struct Change {
    std::string place;  // For errors.
    std::vector<v1::Item> items;
    std::vector<std::string> stale;  // Ids to delete.
    std::string model;               // That made the items' vectors, if they have any.
  };
  struct Tally {
    int64_t written = 0;
    int64_t embedded = 0;
    int64_t truncated = 0;
    int64_t deleted = 0;
    int64_t failed = 0;  // Changes, and whatever else is reported with Fail.
    Places places;
    v1::Execution execution;
  };

  // `blank` has the collection and the options. Unless it `exists`, the first write makes it, with
  // `model`.
  IndexWriter(Client& client, v1::UpsertRequest blank, bool exists, std::string model);

  // An error is the server's or the collection's. A change that is refused fails alone.
  absl::Status Add(Change change);
  absl::Status Flush();
  // Makes the collection if need be, as for a change like `first`.
  absl::Status Create(const Change& first);

  void Fail(std::string_view message);
  const Tally& tally() const { return tally_; }

 private:
  absl::Status Write(std::span<const Change> changes);

  Client& client_;
  const v1::UpsertRequest blank_;
  bool exists_;
  const std::string model_;
  std::vector<Change> waiting_;
  size_t waiting_bytes_ = 0;
  size_t batch_bytes_;
  Tally tally_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_INDEX_WRITER_H_
