#include "engine/collections/collections.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/error_reason.h"
#include "base/utf8.h"
#include "engine/collections/limits.h"

namespace tercet {

absl::Status CheckNames(const CollectionInfo& info) {
  if (IsCollectionName(info.name))
    return CheckLimit("model with its revision", info.model.size() + info.revision.size(), "bytes",
                      kMaxIdBytes);
  return Invalid("a collection's name must have 1 to 128 of A-Z, a-z, 0-9, '-', '_' and '.'");
}

absl::Status CheckRecord(const Record& record, size_t dimensions, const CallContext& context) {
  if (record.id.empty()) return Invalid("id is empty");
  RETURN_IF_ERROR(CheckLimit("id", record.id.size(), "bytes", kMaxIdBytes));
  RETURN_IF_ERROR(CheckLimit("text", record.text.size(), "bytes", kMaxItemTextBytes));
  RETURN_IF_ERROR(CheckLimit("metadata", record.metadata.size(), "bytes", kMaxMetadataBytes));
  ASSIGN_OR_RETURN(const std::string fields, PackMetadata(record.metadata));
  // The write copies both into a segment, whose buffer doubles as it grows.
  RETURN_IF_ERROR(
      context.Charge(2 * (fields.size() + record.metadata.size() + record.text.size())));
  if (!record.vector.empty()) return CheckVector(record.vector, dimensions);
  return record.text.empty() ? Invalid("it has neither text nor a vector") : absl::OkStatus();
}

namespace {

absl::Status BlameItem(const std::vector<Record>& records, size_t index, const absl::Status& why) {
  const std::string field = Cat("items[", index, "]");
  return InField(Annotate(why, Cat(field, ", id '", Utf8Prefix(records[index].id, 200), "'")),
                 field);
}

// Fills in the vectors that it can reuse, and lists the records that still have none.
absl::Status Prepare(const Snapshot& snapshot, UpsertRequest& request,
                     std::vector<size_t>& to_embed, const CallContext& context) {
  std::vector<Record>& records = request.records;
  RETURN_IF_ERROR(CheckModel(snapshot.info, request.model,
                             !std::ranges::all_of(records, &std::string::empty, &Record::vector)));
  absl::flat_hash_map<std::string_view, size_t> seen;
  for (size_t i = 0; i < records.size(); ++i) {
    Record& record = records[i];
    absl::Status status = CheckRecord(record, snapshot.info.dimensions, context);
    if (const auto [first, is_new] = seen.emplace(record.id, i); !is_new)
      status.Update(Invalid("items[", first->second, "] has the same id"));
    if (!status.ok()) return BlameItem(records, i, status);
    if (!record.vector.empty()) continue;
    const std::optional<ItemRef> old =
        request.reuse_vectors ? snapshot.Find(record.id) : std::nullopt;
    if (old && !old->is_pending() && old->record().text == record.text) {
      record.vector = old->record().vector;
    } else {
      to_embed.push_back(i);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Filter> FilterOf(const std::string& json) {
  return Filter::Parse(json.empty() ? "{}" : json);
}

}  // namespace

absl::Status CheckModel(const CollectionInfo& info, const std::string& model, bool has_vectors) {
  const std::string whole = ModelAtRevision(info.model, info.revision);
  if (model == info.model || model == whole || (model.empty() && !has_vectors))
    return absl::OkStatus();
  return WithReason(ErrorReason::kModelMismatch,
                    absl::FailedPreconditionError(
                        Cat("the collection '", info.name, "' has vectors from ",
                            whole.empty() ? "no named model" : whole,
                            model.empty() ? "; set `model` to say that these are from it too"
                                          : Cat(", not from ", Utf8Prefix(model, 300)))));
}

absl::Status CheckHasVectors(const Snapshot& items) {
  const int64_t pending = items.CountPending();
  if (pending == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(Cat(pending, " of the ", items.info.items, " items of '",
                                           items.info.name,
                                           "' have no vector yet; `tercet index` embeds them"));
}

Collections::StoreThread::StoreThread(const StoreOptions& store, bool for_cpu,
                                      CollectionCache& cache, ExpiryAlarm& alarm, Device& cpu)
    : catalog(store, for_cpu, cache, alarm) {
  std::vector<std::unique_ptr<Workspace>> one;
  one.push_back(Workspace::Create(cpu).value());  // The CPU's cannot fail.
  scheduler = std::make_unique<Scheduler>(Scheduler::Options(), std::move(one));
  lane = std::make_unique<TaskLane>(*scheduler, "store", TaskLane::kStore);
}

template <typename T>
Async<T> Collections::StoreThread::Run(const CallContext& context,
                                       std::function<T(Catalog&)> task) {
  T result;
  CO_RETURN_IF_ERROR(co_await lane->ForEachIndex(1, context, [&](size_t /*index*/) {
    catalog.set_tenant(context.tenant);
    result = task(catalog);
  }));
  co_return result;
}

Collections::Collections(Workers& workers, const StoreOptions& store, bool for_cpu, Device& cpu)
    : workers_(workers),
      writer_(std::make_shared<StoreThread>(store, for_cpu, cache_, alarm_, cpu)),
      reader_(IsPostgresUrl(store.path)
                  ? std::make_shared<StoreThread>(store, for_cpu, cache_, alarm_, cpu)
                  : writer_) {}

bool Collections::IsCurrent(const SharedSnapshot& cached) const {
  return cached != nullptr && !reader_->catalog.shared() && !HasExpired(cached->info.expiry);
}

Async<absl::StatusOr<SharedSnapshot>> Collections::Load(const std::string& name,
                                                        const CallContext& context) {
  if (const SharedSnapshot loaded = cache_.Use(name); IsCurrent(loaded)) co_return loaded;
  co_return co_await reader_->Run<absl::StatusOr<SharedSnapshot>>(
      context, [&](Catalog& catalog) { return catalog.Load(name); });
}

Async<absl::StatusOr<std::vector<CollectionInfo>>> Collections::List(const CallContext& context) {
  co_return co_await reader_->Run<absl::StatusOr<std::vector<CollectionInfo>>>(
      context, [&](Catalog& catalog) { return catalog.List(); });
}

Async<absl::StatusOr<CollectionInfo>> Collections::Describe(const std::string& name,
                                                            const CallContext& context) {
  // It then need not wait for a write to the store.
  if (const SharedSnapshot loaded = cache_.Find(name); IsCurrent(loaded)) co_return loaded->info;
  co_return co_await reader_->Run<absl::StatusOr<CollectionInfo>>(
      context, [&](Catalog& catalog) { return catalog.Describe(name); });
}

Async<absl::StatusOr<CollectionInfo>> Collections::Create(CollectionInfo& wanted,
                                                          const CallContext& context,
                                                          bool checks_model,
                                                          int64_t expires_in_seconds) {
  CO_RETURN_IF_ERROR(CheckNames(wanted));
  if (checks_model && (wanted.dimensions == 0 || !wanted.model.empty())) {
    const absl::StatusOr<EmbedJob*> job = co_await workers_.embedder.Named(wanted.model, context);
    if (wanted.dimensions == 0) CO_RETURN_IF_ERROR(job.status());
    const ModelStatus model = job.ok() ? (*job)->status() : ModelStatus();
    if (model.info.scores_pairs)
      co_return Invalid(model.name, " is a cross-encoder, which gives scores and no embeddings");
    const size_t most =
        model.info.kept_dimensions > 0 ? model.info.kept_dimensions : model.info.dimensions;
    if (job.ok() && (wanted.revision.empty() || wanted.revision == model.info.revision)) {
      if (wanted.dimensions > most)
        co_return Invalid("dimensions is ", static_cast<int64_t>(wanted.dimensions),
                          ", but must be from 1 to the model's ", most);
      wanted = {wanted.name, RepairUtf8(model.name), model.info.revision,
                wanted.dimensions > 0 ? wanted.dimensions : most};
    } else if (wanted.dimensions == 0) {
      co_return absl::FailedPreconditionError(Cat("the server has ",
                                                  ModelAtRevision(model.name, model.info.revision),
                                                  "; for another revision, give the dimensions"));
    }
  }
  CO_RETURN_IF_ERROR(CheckDimensions(wanted.dimensions));
  CO_ASSIGN_OR_RETURN(wanted.expiry, ExpiryAfter(expires_in_seconds));
  CO_RETURN_IF_ERROR(co_await writer_->Run<absl::Status>(
      context, [&](Catalog& catalog) { return catalog.Create(wanted); }));
  co_return wanted;
}

Async<absl::Status> Collections::WithCatalog(const CallContext& context,
                                             const std::function<absl::Status(Catalog&)>& task) {
  return writer_->Run<absl::Status>(context, task);
}

Async<absl::Status> Collections::Renew(const std::string& name, int64_t expires_in_seconds,
                                       const CallContext& context) {
  CO_ASSIGN_OR_RETURN(const int64_t expiry, ExpiryAfter(expires_in_seconds));
  co_return co_await writer_->Run<absl::Status>(
      context, [&](Catalog& catalog) { return catalog.Renew(name, expiry); });
}

Async<absl::Status> Collections::Drop(const std::string& name, const CallContext& context) {
  co_return co_await writer_->Run<absl::Status>(
      context, [&](Catalog& catalog) { return catalog.Drop(name); });
}

Async<absl::StatusOr<Embedded>> Collections::Embed(const CollectionInfo& info,
                                                   EmbedRequest& request, Embedder::Blame blame,
                                                   const CallContext& context) {
  if (info.model.empty()) {
    co_return blame(
        0, absl::FailedPreconditionError(
               Cat("the collection '", info.name,
                   "' has no model to embed text with; give a vector, or search by keyword")));
  }
  const absl::StatusOr<EmbedJob*> model =
      co_await workers_.embedder.Exactly(info.model, info.revision, context);
  CO_RETURN_IF_ERROR(Annotate(model.status(), Cat("the collection '", info.name, "'")));
  request.dimensions = static_cast<int>(info.dimensions);
  co_return co_await workers_.embedder.Embed(**model, request, std::move(blame), context);
}

Async<absl::StatusOr<UpsertResult>> Collections::Upsert(UpsertRequest& request,
                                                        const CallContext& context) {
  std::vector<Record>& records = request.records;
  CO_RETURN_IF_ERROR(
      CheckLimit("items", std::ranges::count_if(records, &std::string::empty, &Record::vector),
                 "texts to embed", kMaxCallInputs));
  size_t bytes = 0;
  for (const Record& record : records)
    bytes += sizeof(Record) + record.bytes() + (record.vector.empty() ? 2048 : 0);
  for (const std::string& id : request.removed) bytes += sizeof(std::string) + id.size();
  CO_RETURN_IF_ERROR(context.Charge(bytes));
  CO_ASSIGN_OR_RETURN(SharedSnapshot snapshot, co_await Load(request.collection, context));
  const CollectionInfo info = snapshot->info;
  request.model = workers_.embedder.Resolve(request.model);
  std::vector<size_t> to_embed;
  CO_RETURN_IF_ERROR(co_await workers_.Cpu("search").Once(context, [&] {
    const SharedSnapshot before = std::move(snapshot);
    RETURN_IF_ERROR(Prepare(*before, request, to_embed, context));
    // Checking now avoids embedding for nothing. The write checks again, with the indexes counted.
    const size_t growth = before->Growth(request.removed, records);
    return growth > 0 ? cache_.CheckRoom(info.name, HostBytes(*before) + growth) : absl::OkStatus();
  }));

  UpsertResult out;
  if (!to_embed.empty()) {
    EmbedRequest texts;
    texts.prompt.name = "document";
    texts.overflow = request.overflow;
    // For each text its first record, and for each of `to_embed` its text.
    std::vector<size_t> firsts;
    std::vector<size_t> text_of;
    absl::flat_hash_map<std::string_view, size_t> known;
    for (const size_t i : to_embed) {
      text_of.push_back(request.embeds_repeats
                            ? firsts.size()
                            : known.try_emplace(records[i].text, firsts.size()).first->second);
      if (text_of.back() < firsts.size()) continue;
      firsts.push_back(i);
      texts.inputs.emplace_back(records[i].text);
    }
    CO_ASSIGN_OR_RETURN(const Embedded embedded, co_await Embed(
                                                     info, texts,
                                                     [&](size_t i, const absl::Status& why) {
                                                       return BlameItem(records, firsts[i], why);
                                                     },
                                                     context));
    const size_t size = info.dimensions * sizeof(float);
    for (size_t i = 0; i < to_embed.size(); ++i)
      records[to_embed[i]].vector = embedded.vectors.bytes.substr(text_of[i] * size, size);
    out.embedded = std::ssize(firsts);
    out.truncated = embedded.truncated;
    out.ran.embedding = embedded.execution;
  }
  absl::StatusOr<int64_t> removed;
  CO_ASSIGN_OR_RETURN(
      out.ran.work,
      co_await writer_->lane->ForEach(1, context, [&](Item& /*item*/, Workspace& /*workspace*/) {
        removed = writer_->catalog.Write(info, request.removed, records);
        return removed.status();
      }));
  out.removed = *removed;
  co_return out;
}

Async<absl::StatusOr<int64_t>> Collections::Delete(const std::string& name,
                                                   std::vector<std::string>& ids,
                                                   const std::string& filter,
                                                   const CallContext& context) {
  if (ids.empty() == filter.empty()) co_return Invalid("give either ids or a filter");
  size_t bytes = filter.size();
  for (const std::string& id : ids) bytes += sizeof(std::string) + id.size();
  CO_RETURN_IF_ERROR(context.Charge(bytes));
  CO_ASSIGN_OR_RETURN(const Filter wanted, FilterOf(filter));
  const auto choose = [&](const Snapshot& snapshot) -> absl::StatusOr<std::vector<std::string>> {
    if (filter.empty()) return ids;
    std::vector<std::string> matching;
    RETURN_IF_ERROR(context.Meter([&] {
      for (const ItemRef item : snapshot.All()) {
        if (wanted.Matches(item.segment->fields(item.row))) matching.emplace_back(item.id());
      }
      return absl::OkStatus();
    }));
    return matching;
  };
  co_return co_await writer_->Run<absl::StatusOr<int64_t>>(
      context, [&](Catalog& catalog) { return catalog.Delete(name, choose); });
}

Async<absl::Status> Collections::Rewrite(const std::string& name,
                                         std::function<std::vector<Record>(const Snapshot&)> make,
                                         const CallContext& context) {
  co_return co_await writer_->Run<absl::Status>(
      context, [&](Catalog& catalog) { return catalog.Rewrite(name, make); });
}

Async<absl::StatusOr<Page>> Collections::Export(const ExportRequest& request,
                                                const CallContext& context) {
  constexpr size_t kPageBytes = 1 << 20;
  if (request.most < 0) co_return Invalid("page_size must not be negative");
  CO_RETURN_IF_ERROR(context.Charge(kPageBytes));
  CO_ASSIGN_OR_RETURN(const Filter filter, FilterOf(request.filter));
  Page page;
  CO_ASSIGN_OR_RETURN(page.snapshot, co_await Load(request.collection, context));
  CO_RETURN_IF_ERROR(
      co_await workers_.Cpu("search").ForEachIndex(1, context, [&](size_t /*index*/) {
        size_t bytes = 0;
        std::string_view last;
        page.snapshot->InOrder(request.after, [&](ItemRef item) {
          if (bytes >= kPageBytes || (request.most > 0 && std::ssize(page.items) == request.most)) {
            page.last = last;
            return false;
          }
          const RecordView record = item.record();
          last = record.id;
          bytes += 8;  // Every item counts a little, so that a page also ends when few items match.
          if (!filter.Matches(item.segment->fields(item.row))) return true;
          bytes += 8 + record.bytes() - (request.texts ? 0 : record.text.size()) -
                   (request.vectors ? 0 : record.vector.size());
          page.items.push_back(item);
          return true;
        });
      }));
  co_return page;
}

Async<absl::StatusOr<CollectionView>> Collections::Open(const std::string& name,
                                                        const std::string& filter,
                                                        const CallContext& context) {
  CollectionView view;
  CO_ASSIGN_OR_RETURN(view.all, co_await Load(name, context));
  view.filtered = *view.all;
  if (filter.empty()) co_return view;
  CO_ASSIGN_OR_RETURN(const Filter wanted, Filter::Parse(filter));
  std::vector<SegmentView>& parts = view.filtered.parts;
  CO_RETURN_IF_ERROR(
      co_await workers_.Cpu("search").ForEachIndex(parts.size(), context, [&](size_t i) {
        parts[i] = parts[i].Where(
            [&](uint32_t row) { return wanted.Matches(parts[i].segment->fields(row)); });
      }));
  view.filtered.Recount();
  co_return view;
}

}  // namespace tercet
