#include "client/lib/sources/index.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "base/indexed_items.h"
#include "base/path_text.h"
#include "base/sha256.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "client/lib/files/text_file.h"
#include "client/lib/sources/batch_size.h"
#include "client/lib/sources/file_entries.h"
#include "client/lib/sources/record_indexer.h"

namespace tercet::sources {
namespace {

bool IsOnDisk(const std::string& path) {
  std::error_code error;
  return path == "-" || std::filesystem::exists(path, error);
}

// Lists the files with their digests, sends those that the server needs, and last has it remove
// those that are gone. So a record that has moved to another file keeps its vector.
class Indexer {
 public:
  Indexer(Client& client, const IndexOptions& options) : client_(client), options_(options) {}

  absl::StatusOr<IndexSummary> Run() {
    v1::IndexSourcesRequest listing = NewRequest();
    ListFiles(listing);
    listing.set_include_other_paths(true);
    ASSIGN_OR_RETURN(const v1::IndexSourcesResponse listed,
                     client_.IndexSources(std::move(listing)));
    std::set<std::string> needed;
    for (const std::string& path : listed.needed_paths()) needed.insert(UnescapePath(path));
    for (const v1::IndexError& error : listed.errors())
      Fail(Cat(UnescapePath(error.path()), ": ", error.error().message()));

    for (Input& input : inputs_) {
      options_.on_files(&input - inputs_.data(), std::ssize(inputs_));
      if (IsJsonLines(input.path)) {
        RETURN_IF_ERROR(AddRecords(input));
      } else if (needed.contains(input.path)) {
        RETURN_IF_ERROR(AddSource(input));
      }
    }
    RETURN_IF_ERROR(SendSources());
    if (records_) RETURN_IF_ERROR(records_->Finish());
    if (!listed.other_paths().empty()) RETURN_IF_ERROR(RemoveGoneFiles(listed));
    if (summary_.files == 0 && summary_.removed_files == 0 && summary_.failed == 0)
      return files::NoPythonFound(options_.search);
    return std::move(summary_);
  }

 private:
  struct Input {
    std::string given;                   // As it was found.
    std::string path;                    // As the collection knows it.
    std::optional<std::string> content;  // Of a pipe, which cannot be read again.
  };

  v1::IndexSourcesRequest NewRequest() const {
    v1::IndexSourcesRequest request;
    request.set_collection(options_.collection);
    request.set_model(options_.model);
    request.set_overflow(options_.overflow);
    request.set_require_real_gpu(options_.require_real_gpu);
    return request;
  }

  void Fail(std::string_view message) {
    ++summary_.failed;
    options_.on_error(message);
  }

  void FailToRead(const absl::Status& status) {
    Fail(ToStd(status.message()));
    all_read_ = false;
  }

  void ListFiles(v1::IndexSourcesRequest& listing) {
    files::FileFinder finder(options_.search);
    while (const std::optional<files::FoundFile> found = finder.Next()) {
      Input input = {found->path, found->path == "-" ? "-" : files::SourcePath(found->path)};
      if (!found_paths_.insert(input.path).second) continue;
      const bool is_source = !IsJsonLines(input.path);
      absl::StatusOr<std::string> content = std::string();
      if (is_source) content = files::ReadSource(input.given);
      if (!found->status.ok()) content = found->status;
      if (!content.ok() || !is_source) {
        listing.add_kept_paths(EscapePath(input.path));
      } else {
        v1::IndexFile& file = *listing.add_files();
        file.set_path(EscapePath(input.path));
        file.set_sha256(Sha256Hex(*content));
        std::error_code error;
        if (!std::filesystem::is_regular_file(input.given, error)) input.content = *content;
        ++summary_.files;
      }
      if (content.ok()) {
        inputs_.push_back(std::move(input));
      } else {
        FailToRead(content.status());
      }
    }
  }

  absl::Status AddSource(Input& input) {
    absl::StatusOr<std::string> content =
        input.content ? *std::move(input.content) : files::ReadSource(input.given);
    if (!content.ok()) {
      FailToRead(content.status());
      return absl::OkStatus();
    }
    batch_bytes_ += input.path.size() + content->size();
    batch_inputs_.push_back(&input);
    AddFileEntries(input.path, *std::move(content), *batch_.mutable_files());
    return batch_bytes_ >= batch_size_.bytes() ? SendSources() : absl::OkStatus();
  }

  absl::Status SendSources() {
    if (batch_inputs_.empty()) return absl::OkStatus();
    const BatchSize::Clock::time_point start = BatchSize::Clock::now();
    ASSIGN_OR_RETURN(const v1::IndexSourcesResponse response,
                     client_.IndexSources(std::exchange(batch_, NewRequest())));
    // A batch of files that turn out unchanged says nothing of how long a write takes.
    if (response.changed_file_count() > 0) batch_size_.Adjust(batch_bytes_, start);
    summary_.AddWrite(response);
    summary_.written += response.written_count();
    summary_.changed_files += response.changed_file_count();
    summary_.broken_files += response.broken_file_count();
    for (const v1::IndexError& error : response.errors()) {
      if (error.file() < 0 || error.file() >= std::ssize(batch_inputs_))
        return absl::DataLossError("the server's reply names a file that was not sent");
      Fail(Cat(batch_inputs_[error.file()]->given, ": ", error.error().message()));
    }
    batch_inputs_.clear();
    batch_bytes_ = 0;
    return absl::OkStatus();
  }

  absl::Status AddRecords(const Input& input) {
    const absl::StatusOr<std::string> text = files::ReadText(input.given);
    if (!text.ok()) {
      FailToRead(text.status());
      return absl::OkStatus();
    }
    ++summary_.files;
    // Files are written in order, since the first write decides the model of a new collection.
    RETURN_IF_ERROR(SendSources());
    if (!records_) RETURN_IF_ERROR(records_.emplace(client_, options_, summary_).ReadCollection());
    return records_->AddFile(input.given, input.path, *text);
  }

  absl::Status RemoveGoneFiles(const v1::IndexSourcesResponse& listed) {
    v1::IndexSourcesRequest request = NewRequest();
    request.set_include_other_paths(true);
    // After a mistyped path, every file would seem to be from elsewhere.
    request.set_prune(options_.prune && all_read_ && summary_.files > 0);
    for (const std::string& path : found_paths_) request.add_kept_paths(EscapePath(path));
    std::vector<std::string> folders;
    for (const std::string& root : options_.search.paths) {
      const std::string path = files::SourcePath(root);
      request.add_roots(EscapePath(path));
      folders.push_back(path.ends_with('/') ? path : path + '/');
    }
    // The server cannot tell whether JSON Lines under a root are gone, since they are never listed.
    for (const std::string& other : listed.other_paths()) {
      const std::string path = UnescapePath(other);
      const auto holds = [&](const std::string& folder) { return path.starts_with(folder); };
      if (IsJsonLines(path) && !IsOnDisk(path) && std::ranges::any_of(folders, holds))
        request.add_roots(other);
    }
    ASSIGN_OR_RETURN(const v1::IndexSourcesResponse response,
                     client_.IndexSources(std::move(request)));
    summary_.AddWrite(response);
    // Counted so, a file whose records have all moved to another is removed too.
    const std::set<std::string_view> left(response.other_paths().begin(),
                                          response.other_paths().end());
    for (const std::string& other : listed.other_paths()) {
      if (!left.contains(other)) {
        ++summary_.removed_files;
      } else if (!IsOnDisk(UnescapePath(other))) {
        ++summary_.missing_files;
      }
    }
    return absl::OkStatus();
  }

  Client& client_;
  const IndexOptions& options_;
  IndexSummary summary_;
  std::vector<Input> inputs_;
  std::set<std::string> found_paths_;  // With the files and folders that cannot be read.
  bool all_read_ = true;
  v1::IndexSourcesRequest batch_ = NewRequest();
  std::vector<const Input*> batch_inputs_;
  size_t batch_bytes_ = 0;
  BatchSize batch_size_;
  std::optional<RecordIndexer> records_;
};

}  // namespace

absl::StatusOr<IndexSummary> IndexFiles(Client& client, const IndexOptions& options) {
  return Indexer(client, options).Run();
}

}  // namespace tercet::sources
