// Brings a collection up to date with files of JSON Lines. Each record's item has the digest of its
// line, so only the lines that have changed are written.

#ifndef TERCET_CLIENT_LIB_SOURCES_RECORD_INDEXER_H_
#define TERCET_CLIENT_LIB_SOURCES_RECORD_INDEXER_H_

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cpp/client.h"
#include "client/lib/sources/batch_size.h"
#include "client/lib/sources/index.h"
#include "client/lib/sources/record_item.h"

namespace tercet::sources {

// An error that it returns is the server's or the collection's. A bad record fails alone.
class RecordIndexer {
 public:
  RecordIndexer(Client& client, const IndexOptions& options, IndexSummary& summary)
      : client_(client), options_(options), summary_(summary) {}

  // Call it first.
  absl::Status ReadCollection();
  // Errors name the file as `given`, and its items as `path`.
  absl::Status AddFile(const std::string& given, const std::string& path, std::string_view text);
  // Deletes the records that have left their files, and are in none of the others.
  absl::Status Finish();

 private:
  using Digests = std::map<std::string, std::string>;  // By id.
  struct Pending {
    std::string place;  // "FILE:LINE".
    RecordItem record;
  };

  void Fail(std::string_view message);
  // Fails if another record, or an item of another file, has the id.
  absl::Status ClaimId(const std::string& id, const std::string& place);
  absl::Status Add(Pending pending);
  absl::Status Flush();
  absl::Status CreateCollection(const RecordItem& first);
  v1::UpsertRequest NewRequest() const;
  absl::Status Write(std::span<const Pending> batch);

  Client& client_;
  const IndexOptions& options_;
  IndexSummary& summary_;
  bool collection_exists_ = false;
  std::map<std::string, Digests> stored_;  // By file.
  // The files of the ids that no record may take: they exist, and this run was not given them.
  std::map<std::string, const std::string*> other_files_;
  std::map<std::string, std::string> places_;  // Of this run's records, by id.
  std::vector<std::string> gone_ids_;
  std::vector<Pending> batch_;
  size_t batch_bytes_ = 0;
  BatchSize batch_size_;
};

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_RECORD_INDEXER_H_
