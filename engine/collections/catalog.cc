#include "engine/collections/catalog.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {

void AddUsage(const Snapshot& snapshot, Usage& usage) {
  usage.items += snapshot.info.items;
  for (const Part& part : snapshot.parts) {
    usage.host_bytes += part.segment->host_bytes();
    usage.gpu_bytes += part.segment->gpu_copy().bytes();
  }
}

SharedSnapshot Catalog::Loaded(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = loaded_.find(name);
  return found != loaded_.end() ? found->second : nullptr;
}

Usage Catalog::usage() const {
  const std::lock_guard lock(mutex_);
  Usage all;
  for (const auto& [name, snapshot] : loaded_) {
    if (snapshot != nullptr) AddUsage(*snapshot, all);
  }
  return all;
}

// What it replaces is freed with its argument, after the lock.
void Catalog::Publish(const std::string& name, SharedSnapshot snapshot) {
  const std::lock_guard lock(mutex_);
  const auto entry = loaded_.try_emplace(name).first;
  entry->second.swap(snapshot);
  if (entry->second == nullptr) loaded_.erase(entry);
}

absl::Status Catalog::OpenStore(bool make) {
  if (store_ != nullptr) return absl::OkStatus();
  if (path_.empty() && make)
    return absl::FailedPreconditionError(
        "the server has no home folder for its store; give it --store");
  std::error_code error;
  const bool absent =
      std::filesystem::status(path_, error).type() == std::filesystem::file_type::not_found;
  if (!make && (absent || std::filesystem::file_size(path_, error) == 0)) return absl::OkStatus();
  ASSIGN_OR_RETURN(store_, OpenSqliteStore(path_));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CollectionInfo>> Catalog::List() {
  RETURN_IF_ERROR(OpenStore(false));
  return store_ != nullptr ? store_->List() : std::vector<CollectionInfo>();
}

absl::StatusOr<CollectionInfo> Catalog::Describe(const std::string& name) {
  ASSIGN_OR_RETURN(const std::vector<CollectionInfo> all, List());
  if (const auto found = std::ranges::find(all, name, &CollectionInfo::name); found != all.end())
    return *found;
  const std::string names = absl::StrJoin(
      all, ", ", [](std::string* out, const CollectionInfo& one) { out->append(one.name); });
  return absl::NotFoundError(Cat("there is no collection '", Utf8Prefix(name, 200),
                                 "'; the server has ",
                                 all.empty() ? "none" : Utf8Prefix(names, 500)));
}

absl::Status Catalog::Create(const CollectionInfo& info) {
  RETURN_IF_ERROR(OpenStore(true));
  const absl::Status existing = Describe(info.name).status();
  if (existing.ok())
    return absl::AlreadyExistsError(Cat("there is already a collection '", info.name, "'"));
  return absl::IsNotFound(existing) ? store_->Create(info) : existing;
}

absl::Status Catalog::Drop(const std::string& name) {
  ASSIGN_OR_RETURN(const CollectionInfo info, Describe(name));
  Publish(name, nullptr);
  return store_->Drop(info);
}

void Catalog::BuildIndexes(const Snapshot& snapshot) const {
  for (const Part& part : snapshot.parts) {
    part.segment->words();
    if (for_cpu_) part.segment->codes();
  }
}

absl::StatusOr<SharedSnapshot> Catalog::Load(const std::string& name) {
  if (SharedSnapshot loaded = Loaded(name)) return loaded;
  ASSIGN_OR_RETURN(const CollectionInfo info, Describe(name));
  auto snapshot = std::make_shared<Snapshot>(Snapshot{info, {}});
  // The records' memory serves for one segment after another.
  std::vector<Record> records;
  size_t count = 0;
  size_t bytes = 0;
  const auto flush = [&] {
    std::vector<RecordView> views(std::exchange(count, 0));
    std::ranges::transform(std::span(records).first(views.size()), views.begin(), ViewOf);
    snapshot->Append(views);
    bytes = 0;
  };
  RETURN_IF_ERROR(store_->Read(info, [&](const RecordView& view) {
    Record& record = count < records.size() ? records[count] : records.emplace_back();
    record.id = view.id;
    record.text = view.text;
    record.metadata = view.metadata;
    record.vector = view.vector;
    ++count;
    bytes += view.bytes();
    if (Segment::IsFull(count, bytes)) flush();
  }));
  flush();
  records = std::vector<Record>();
  malloc_trim(0);
  BuildIndexes(*snapshot);
  Publish(name, snapshot);
  return snapshot;
}

absl::StatusOr<int64_t> Catalog::Write(const CollectionInfo& expected,
                                       std::span<const std::string> removed,
                                       std::span<const Record> added) {
  ASSIGN_OR_RETURN(const SharedSnapshot before, Load(expected.name));
  if (!before->info.SameVectors(expected))
    return absl::AbortedError(
        Cat("the collection '", expected.name, "' was dropped and made anew during the call"));
  std::set<std::string_view> present;
  for (const std::string& id : removed) {
    if (before->Find(id)) present.insert(id);
  }
  if (present.empty() && added.empty()) return 0;
  // First, since after the store's write nothing may fail.
  auto after = std::make_shared<const Snapshot>(before->After(removed, added));
  BuildIndexes(*after);
  const absl::Status status = store_->Write(after->info, removed, added);
  if (status.ok()) Publish(expected.name, std::move(after));
  // After some failures, only the store can tell whether the write took.
  if (!status.ok() && !absl::IsResourceExhausted(status)) Publish(expected.name, nullptr);
  RETURN_IF_ERROR(status);
  // A large batch leaves many times its size in freed buffers.
  if (added.size() * expected.dimensions > (1 << 20)) malloc_trim(0);
  return std::ssize(present);
}

}  // namespace tercet
