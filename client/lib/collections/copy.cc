#include "client/lib/collections/copy.h"

#include <utility>

#include "base/hash.h"
#include "base/status.h"
#include "client/lib/collections/collections.h"

namespace tercet::collections {
namespace {

constexpr size_t kBatchBytes = 16 << 20;

absl::Status CopyItems(const v1::Collection& collection, Client& from, Client& to,
                       const std::function<void(int64_t)>& on_progress) {
  v1::UpsertRequest blank;
  blank.set_collection(collection.name());
  blank.set_model(collection.model());
  v1::UpsertRequest batch = blank;
  size_t bytes = 0;
  int64_t count = 0;
  uint64_t copied = 0;
  const auto flush = [&] {
    if (std::exchange(bytes, 0) == 0) return absl::OkStatus();
    return to.Upsert(std::exchange(batch, blank)).status();
  };
  v1::ExportRequest request;
  request.set_collection(collection.name());
  RETURN_IF_ERROR(ForEachItem(from, request, [&](v1::Item& item) {
    bytes += item.ByteSizeLong();
    copied = Hash(item.SerializeAsString(), copied);
    *batch.add_items() = std::move(item);
    on_progress(++count);
    return bytes >= kBatchBytes ? flush() : absl::OkStatus();
  }));
  RETURN_IF_ERROR(flush());
  // A second pass shows whether anything was written during the first.
  uint64_t held = 0;
  RETURN_IF_ERROR(ForEachItem(from, request, [&](const v1::Item& item) {
    held = Hash(item.SerializeAsString(), held);
    return absl::OkStatus();
  }));
  if (held == copied) return absl::OkStatus();
  return absl::AbortedError("it changed while it was copied; stop its writers, and try again");
}

}  // namespace

absl::Status CheckNamesAreFree(std::span<const v1::Collection> collections, Client& to) {
  for (const v1::Collection& collection : collections) {
    const absl::StatusOr<v1::Collection> existing = Describe(to, collection.name());
    if (existing.ok())
      return Invalid(
          "--to already has a collection '", collection.name(), "', with ", existing->item_count(),
          " items against this one's ", collection.item_count(),
          ". If an interrupted copy left it, drop it there; or name the others one by one");
    if (!absl::IsNotFound(existing.status())) return Annotate(existing.status(), "--to");
  }
  return absl::OkStatus();
}

absl::Status Copy(const v1::Collection& collection, Client& from, Client& to,
                  const std::function<void(int64_t)>& on_progress) {
  v1::CreateCollectionRequest request;
  request.set_collection(collection.name());
  request.set_model(collection.model());
  request.set_revision(collection.revision());
  request.set_dimensions(collection.dimensions());
  RETURN_IF_ERROR(to.CreateCollection(request).status());
  const absl::Status status = CopyItems(collection, from, to, on_progress);
  // Half a copy must not pass for a whole one.
  if (!status.ok()) Drop(to, collection.name()).IgnoreError();
  return status;
}

}  // namespace tercet::collections
