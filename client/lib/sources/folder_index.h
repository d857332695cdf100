// The collection that a folder gets when none is named. It mirrors the folder's files, so it can be
// dropped or made anew at any time.

#ifndef TERCET_CLIENT_LIB_SOURCES_FOLDER_INDEX_H_
#define TERCET_CLIENT_LIB_SOURCES_FOLDER_INDEX_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/lib/sources/index.h"

namespace tercet::sources {

// The top of the checkout that holds `path`. If there is none, or git ignores the path's folder,
// that folder.
std::string ProjectFolder(const std::string& path);

class FolderIndex {
 public:
  // `options` has no collection, and its paths are more files to index. `model` is the model that
  // the user named, if any: each has its own collection.
  FolderIndex(Client& client, const std::string& folder, const std::string& model,
              IndexOptions options);

  // Makes every file searchable by its words. It takes what vectors the folder's other checkouts
  // have, and embeds only if little is missing, as after an edit.
  absl::Status Refresh();
  // These three go on with the vectors: to the end, for about so long, or after returning.
  absl::Status FillAll();
  absl::Status FillFor(std::chrono::milliseconds time);
  absl::Status FillInBackground();

  // It is settled by Refresh.
  const std::string& collection() const { return options_.collection; }
  const std::string& folder() const { return options_.search.paths[0]; }
  const IndexSummary& summary() const { return summary_; }
  bool is_new() const { return is_new_; }
  // Why the server cannot embed for it.
  const absl::Status& model_problem() const { return model_problem_; }

 private:
  enum class Kinship : uint8_t { kNone, kSameRepository, kSameCheckout };

  Kinship KinshipOf(const std::string& collection) const;
  absl::Status OpenCollection();
  absl::Status TakeVectorsOfRelatives();
  absl::Status Fill(v1::FillVectorsRequest request);
  absl::Status TryToFill(v1::FillVectorsRequest request);

  Client& client_;
  IndexOptions options_;
  std::vector<std::string> name_parts_;
  IndexSummary summary_;
  bool is_new_ = false;
  absl::Status model_problem_;
};

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_FOLDER_INDEX_H_
