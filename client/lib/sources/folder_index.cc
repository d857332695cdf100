#include "client/lib/sources/folder_index.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/hash.h"
#include "base/status.h"
#include "client/lib/collections/collections.h"
#include "client/lib/files/checkout_finder.h"
#include "client/lib/files/git.h"
#include "client/lib/files/source_file.h"

namespace tercet::sources {
namespace {

// The collection is named "auto.FOLDER.REPOSITORY.CHECKOUT", of which the last two are hashes.
enum NamePart : uint8_t { kPrefix, kFolder, kRepository, kCheckout, kNameParts };

constexpr char kNoModel[] = "-words";  // Ends the name while the server has no model.

// As many chunks as a CPU embeds in about a tenth of a second.
constexpr int64_t kFewVectors = 8;
constexpr int kMaxDonors = 4;

std::string ShortHash(const std::string& text) { return HashText(Hash(text)).substr(0, 10); }

std::string HostName() {
  char name[256] = {};
  gethostname(name, sizeof(name) - 1);
  return name;
}

absl::StatusOr<bool> IsModelServed(Client& client, const std::string& name) {
  ASSIGN_OR_RETURN(const v1::Collection collection, collections::Describe(client, name));
  ASSIGN_OR_RETURN(const v1::GetStatusResponse status, client.GetStatus());
  return std::ranges::any_of(status.models(), [&](const auto& model) {
    if (!model.loaded()) return model.name() == collection.model();
    return model.revision() == collection.revision() &&
           (!model.revision().empty() || model.name() == collection.model());
  });
}

}  // namespace

std::string ProjectFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::path folder = files::SourcePath(path);
  if (!std::filesystem::is_directory(folder, error)) folder = folder.parent_path();
  for (std::filesystem::path top = folder; top.has_relative_path(); top = top.parent_path()) {
    if (std::filesystem::exists(top / ".git", error))
      return top == folder || !files::IsIgnoredByGit(folder) ? top : folder;
  }
  return folder;
}

FolderIndex::FolderIndex(Client& client, const std::string& folder, const std::string& model,
                         IndexOptions options)
    : client_(client), options_(std::move(options)) {
  options_.search.paths.insert(options_.search.paths.begin(), folder);
  options_.prune = options_.defer_vectors = options_.removes_failed = true;
  std::string title = folder.substr(folder.rfind('/') + 1, 64);
  std::ranges::replace_if(title, [](char c) { return !absl::ascii_isalnum(c) && c != '_'; }, '-');
  files::CheckoutFinder checkouts;
  const files::Checkout* const checkout = checkouts.Find(folder);
  const bool has_name = checkout != nullptr && !checkout->repository.empty();
  name_parts_ = {
      "auto", title,
      ShortHash(has_name ? checkout->repository + folder.substr(checkout->top.size()) : title),
      ShortHash(Cat(HostName(), "\n", folder, "\n", model))};
}

absl::Status FolderIndex::OpenCollection() {
  options_.collection = absl::StrJoin(name_parts_, ".");
  // It keeps its name when its repository's changes.
  ASSIGN_OR_RETURN(const std::vector<v1::Collection> all,
                   collections::DescribeOneOrAll(client_, ""));
  for (const v1::Collection& one : all) {
    if (KinshipOf(one.name()) == Kinship::kSameCheckout)
      options_.collection = std::string(absl::StripSuffix(one.name(), kNoModel));
  }
  v1::CreateCollectionRequest request;
  request.set_collection(options_.collection);
  request.set_model(options_.model);
  request.set_defer_model(true);
  absl::Status made = client_.CreateCollection(request).status();
  if (absl::IsFailedPrecondition(made) && options_.model.empty()) {
    model_problem_ = made;
    request.set_collection(options_.collection += kNoModel);
    request.set_dimensions(1);
    made = client_.CreateCollection(request).status();
  }
  if (absl::IsAlreadyExists(made) && model_problem_.ok()) {
    ASSIGN_OR_RETURN(const bool usable, IsModelServed(client_, collection()));
    if (!usable) RETURN_IF_ERROR(collections::Drop(client_, collection()));
    if (!usable) made = client_.CreateCollection(request).status();
  }
  is_new_ = made.ok();
  return absl::IsAlreadyExists(made) ? absl::OkStatus() : made;
}

absl::Status FolderIndex::Refresh() {
  RETURN_IF_ERROR(OpenCollection());
  ASSIGN_OR_RETURN(summary_, IndexFiles(client_, options_));
  if (summary_.files == 0 && summary_.failed == 0)
    return Invalid("found no Python or Rust file that is not ignored");
  if (!model_problem_.ok()) return absl::OkStatus();
  if (summary_.written > 0) RETURN_IF_ERROR(TakeVectorsOfRelatives());
  if (summary_.pending == 0 || summary_.pending > kFewVectors) return absl::OkStatus();
  v1::FillVectorsRequest request = NewFillRequest(options_);
  request.set_max_embedded_count(kFewVectors);
  return TryToFill(std::move(request));
}

FolderIndex::Kinship FolderIndex::KinshipOf(const std::string& collection) const {
  const std::vector<std::string> parts = absl::StrSplit(collection, '.');
  if (parts.size() != kNameParts || parts[kPrefix] != name_parts_[kPrefix]) return Kinship::kNone;
  if (parts[kCheckout].starts_with(name_parts_[kCheckout])) return Kinship::kSameCheckout;
  return parts[kRepository] == name_parts_[kRepository] ? Kinship::kSameRepository : Kinship::kNone;
}

absl::Status FolderIndex::TakeVectorsOfRelatives() {
  ASSIGN_OR_RETURN(std::vector<v1::Collection> relatives,
                   collections::DescribeOneOrAll(client_, ""));
  std::erase_if(relatives, [&](const v1::Collection& one) {
    return one.name() == collection() || KinshipOf(one.name()) == Kinship::kNone;
  });
  std::ranges::stable_sort(relatives, std::greater(), &v1::Collection::item_count);
  v1::FillVectorsRequest request = NewFillRequest(options_);
  // Reading another collection is not worth it for a few vectors.
  const bool wanted = summary_.pending > kFewVectors;
  for (const v1::Collection& other : relatives) {
    if (wanted && other.dimensions() > 1 && request.donors_size() < kMaxDonors)
      request.add_donors(other.name());
  }
  for (int64_t before = 0;
       !request.donors().empty() && summary_.pending > 0 && summary_.pending != before;) {
    before = summary_.pending;
    RETURN_IF_ERROR(Fill(request));
  }
  // The one that it had while there was no model.
  for (const v1::Collection& other : relatives) {
    if (KinshipOf(other.name()) == Kinship::kSameCheckout)
      collections::Drop(client_, other.name()).IgnoreError();
  }
  return absl::OkStatus();
}

absl::Status FolderIndex::Fill(v1::FillVectorsRequest request) {
  ASSIGN_OR_RETURN(const v1::FillVectorsResponse response, client_.FillVectors(std::move(request)));
  summary_.AddWrite(response);
  return absl::OkStatus();
}

// A model that cannot be loaded, as on a machine that is offline, leaves the words.
absl::Status FolderIndex::TryToFill(v1::FillVectorsRequest request) {
  absl::Status status = Fill(std::move(request));
  if (!absl::IsFailedPrecondition(status)) return status;
  model_problem_ = status;
  return absl::OkStatus();
}

absl::Status FolderIndex::FillAll() {
  RETURN_IF_ERROR(model_problem_);
  return FillAllVectors(client_, options_, summary_);
}

absl::Status FolderIndex::FillFor(std::chrono::milliseconds time) {
  v1::FillVectorsRequest request = NewFillRequest(options_);
  request.set_max_embedded_count(2 * kFewVectors);
  const auto end = std::chrono::steady_clock::now() + time;
  while (model_problem_.ok() && summary_.pending > 0 && std::chrono::steady_clock::now() < end)
    RETURN_IF_ERROR(TryToFill(request));
  return absl::OkStatus();
}

absl::Status FolderIndex::FillInBackground() {
  v1::FillVectorsRequest request = NewFillRequest(options_);
  request.set_continue_in_background(true);
  return model_problem_.ok() && summary_.pending > 0 ? Fill(std::move(request)) : absl::OkStatus();
}

}  // namespace tercet::sources
