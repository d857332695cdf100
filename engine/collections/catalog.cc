#include "engine/collections/catalog.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/collections/read_segments.h"

namespace tercet {

void Catalog::Publish(SharedSnapshot snapshot) {
  cache_.MakeRoom(snapshot->info.name, HostBytes(*snapshot));
  cache_.Publish(std::move(snapshot));
}

absl::Status Catalog::OpenStore(bool make) {
  if (store_ != nullptr) return absl::OkStatus();
  const std::string& path = options_.path;
  if (IsPostgresUrl(path)) {
    ASSIGN_OR_RETURN(store_, OpenPostgresStore(path));
    return absl::OkStatus();
  }
  if (path.empty() && make)
    return absl::FailedPreconditionError(
        "the server has no home folder for its store; give it --store");
  std::error_code error;
  const bool absent =
      std::filesystem::status(path, error).type() == std::filesystem::file_type::not_found;
  if (!make && (absent || std::filesystem::file_size(path, error) == 0)) return absl::OkStatus();
  ASSIGN_OR_RETURN(store_, OpenSqliteStore(options_));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CollectionInfo>> Catalog::List() {
  RETURN_IF_ERROR(OpenStore(false));
  if (store_ == nullptr) return std::vector<CollectionInfo>();
  ASSIGN_OR_RETURN(std::vector<CollectionInfo> all, store_->List());
  // Another server may have dropped some.
  cache_.RemoveIf([&](const CollectionInfo& info) {
    const auto found = std::ranges::lower_bound(all, info.name, {}, &CollectionInfo::name);
    return found == all.end() || !found->SameHistory(info);
  });
  return all;
}

absl::StatusOr<CollectionInfo> Catalog::Describe(const std::string& name) {
  ASSIGN_OR_RETURN(const std::vector<CollectionInfo> all, List());
  if (const auto found = std::ranges::find(all, name, &CollectionInfo::name); found != all.end())
    return *found;
  const std::string names = absl::StrJoin(
      all, ", ", [](std::string* out, const CollectionInfo& one) { out->append(one.name); });
  return WithReason(ErrorReason::kCollectionNotFound,
                    absl::NotFoundError(Cat("there is no collection '", Utf8Prefix(name, 200),
                                            "'; the server has ",
                                            all.empty() ? "none" : Utf8Prefix(names, 500))));
}

absl::Status Catalog::Create(const CollectionInfo& info) {
  RETURN_IF_ERROR(OpenStore(true));
  const absl::Status existing = Describe(info.name).status();
  if (existing.ok()) return NameIsTaken(info.name);
  return absl::IsNotFound(existing) ? store_->Create(info) : existing;
}

absl::Status Catalog::Drop(const std::string& name) {
  ASSIGN_OR_RETURN(const CollectionInfo info, Describe(name));
  cache_.Remove(name);
  return store_->Drop(info);
}

void Catalog::BuildIndexes(const Segment& segment) const {
  segment.words();
  if (for_cpu_) segment.codes();
}

void Catalog::BuildIndexes(const Snapshot& snapshot) const {
  for (const SegmentView& part : snapshot.parts) BuildIndexes(*part.segment);
}

absl::StatusOr<SharedSnapshot> Catalog::Load(const std::string& name) {
  // Locking the collection costs a transaction, which is needless if the cached copy is current.
  ASSIGN_OR_RETURN(const CollectionInfo info, Describe(name));
  if (SharedSnapshot loaded = Loaded(name);
      loaded != nullptr && (!shared() || Covers(*loaded, info)))
    return loaded;
  absl::StatusOr<SharedSnapshot> current;
  RETURN_IF_ERROR(
      store_->WithLock(name, false, [&] { return (current = CatchUp(name)).status(); }));
  return current;
}

absl::StatusOr<SharedSnapshot> Catalog::CatchUp(const std::string& name) {
  if (SharedSnapshot loaded = Loaded(name); loaded != nullptr && !shared()) return loaded;
  // Describe it again, since another server may have written before the lock was taken.
  ASSIGN_OR_RETURN(const CollectionInfo info, Describe(name));
  SharedSnapshot old = Loaded(name);
  if (old == nullptr || !old->info.SameHistory(info)) return ReadWhole(info);
  if (Covers(*old, info)) return old;
  ASSIGN_OR_RETURN(const std::optional<Changes> changes,
                   store_->ReadChanges(info, old->info.version));
  if (!changes) return ReadWhole(info);
  auto snapshot = std::make_shared<Snapshot>(old->After(changes->removed, changes->added));
  if (snapshot->info.items != info.items) return ReadWhole(info);
  snapshot->info = info;
  BuildIndexes(*snapshot);
  Publish(snapshot);
  return snapshot;
}

absl::StatusOr<SharedSnapshot> Catalog::ReadWhole(const CollectionInfo& info) {
  cache_.MakeRoom(info.name, info.items * info.dimensions * sizeof(float));
  auto snapshot = std::make_shared<Snapshot>(Snapshot{info, {}});
  ASSIGN_OR_RETURN(snapshot->parts, ReadSegments(*store_, info, [&](const Segment& segment) {
                     BuildIndexes(segment);
                   }));
  snapshot->Recount();
  malloc_trim(0);
  Publish(snapshot);
  return snapshot;
}

absl::StatusOr<int64_t> Catalog::Apply(const Snapshot& before, std::span<const std::string> removed,
                                       std::span<const Record> added, SharedSnapshot& after) {
  std::set<std::string_view> present;
  for (const std::string& id : removed) {
    if (before.Find(id)) present.insert(id);
  }
  if (present.empty() && added.empty()) return 0;
  // Build the snapshot first, since nothing may fail after the store's write.
  auto next = std::make_shared<Snapshot>(before.After(removed, added));
  ++next->info.version;
  BuildIndexes(*next);
  if (before.Growth(removed, added) > 0)
    RETURN_IF_ERROR(cache_.CheckRoom(next->info.name, HostBytes(*next)));
  after = std::move(next);
  RETURN_IF_ERROR(store_->Write(after->info, removed, added));
  return std::ssize(present);
}

absl::StatusOr<int64_t> Catalog::Change(
    const std::string& name,
    absl::FunctionRef<absl::StatusOr<int64_t>(const Snapshot&, SharedSnapshot&)> write) {
  // Do the first, long read before taking the lock that other servers would wait for.
  if (Loaded(name) == nullptr) RETURN_IF_ERROR(Load(name).status());
  SharedSnapshot after;
  int64_t count = 0;
  const absl::Status status = store_->WithLock(name, true, [&] {
    ASSIGN_OR_RETURN(const SharedSnapshot before, CatchUp(name));
    ASSIGN_OR_RETURN(count, write(*before, after));
    return absl::OkStatus();
  });
  if (after != nullptr && status.ok()) {
    Publish(std::move(after));
  } else if (after != nullptr && !absl::IsResourceExhausted(status)) {
    // The write may or may not have been committed, so the store must be read again.
    cache_.Remove(name);
  }
  RETURN_IF_ERROR(status);
  return count;
}

absl::StatusOr<int64_t> Catalog::Write(const CollectionInfo& expected,
                                       std::span<const std::string> removed,
                                       std::span<const Record> added) {
  absl::StatusOr<int64_t> count = Change(
      expected.name, [&](const Snapshot& before, SharedSnapshot& after) -> absl::StatusOr<int64_t> {
        if (before.info.SameVectors(expected)) return Apply(before, removed, added, after);
        return absl::AbortedError(
            Cat("the collection '", expected.name, "' was dropped and made anew during the call"));
      });
  // A large batch leaves many times its size in freed buffers.
  if (added.size() * expected.dimensions > (1 << 20)) malloc_trim(0);
  return count;
}

absl::StatusOr<int64_t> Catalog::Delete(
    const std::string& name,
    absl::FunctionRef<absl::StatusOr<std::vector<std::string>>(const Snapshot&)> choose) {
  return Change(name,
                [&](const Snapshot& before, SharedSnapshot& after) -> absl::StatusOr<int64_t> {
                  ASSIGN_OR_RETURN(const std::vector<std::string> ids, choose(before));
                  return Apply(before, ids, {}, after);
                });
}

absl::Status Catalog::Rewrite(const std::string& name,
                              absl::FunctionRef<std::vector<Record>(const Snapshot&)> make) {
  const auto write = [&](const Snapshot& before, SharedSnapshot& after) {
    return Apply(before, {}, make(before), after);
  };
  return Change(name, write).status();
}

}  // namespace tercet
