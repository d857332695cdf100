#include "engine/indexing/index_job.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "base/indexed_items.h"
#include "base/path_text.h"
#include "base/sha256.h"
#include "base/status.h"
#include "engine/collections/limits.h"
#include "engine/indexing/chunk_items.h"
#include "engine/indexing/stored_files.h"
#include "engine/vectors/matrix.h"

namespace tercet::indexing {
namespace {

constexpr size_t kFilesPerTask = 64;

absl::Status CheckSourceFile(const IndexRequest::File& file) {
  RETURN_IF_ERROR(CheckPath("path", file.path));
  if (IsJsonLines(file.path))
    return Invalid("JSON Lines hold records, not source code; write them with Upsert");
  if (file.content ||
      (file.sha256.size() == 64 && std::ranges::all_of(file.sha256, absl::ascii_isxdigit)))
    return absl::OkStatus();
  return Invalid("it needs its content, or a sha256 of 64 hexadecimal digits");
}

absl::Status CheckPaths(std::string_view field, const std::vector<std::string>& paths) {
  RETURN_IF_ERROR(CheckLimit(field, paths.size(), "items", kMaxNamedFiles));
  for (size_t i = 0; i < paths.size(); ++i)
    RETURN_IF_ERROR(CheckPath(Cat(field, "[", i, "]"), paths[i]));
  return absl::OkStatus();
}

// What the call has found out about one of its files.
struct FileState {
  absl::Status status;
  bool differs = false;                // From what the collection has.
  std::vector<std::string> stale_ids;  // Those that it had, and once it is parsed, no longer has.
  std::vector<Record> items;
};

class IndexCall {
 public:
  IndexCall(Collections& collections, const ParseFunction& parse, IndexRequest& request,
            const CallContext& context, IndexResult& out)
      : collections_(collections),
        lane_(collections.workers().Cpu("index")),
        parse_(parse),
        request_(request),
        context_(context),
        out_(out),
        states_(request.files.size()) {}

  Async<absl::Status> Run() {
    CO_RETURN_IF_ERROR(co_await lane_.Once(context_, [&] { return Check(); }));
    CO_RETURN_IF_ERROR(co_await Compare());
    std::vector<size_t> batch;
    size_t bytes = 0;
    for (size_t i = 0; i < states_.size(); ++i) {
      const std::optional<std::string>& content = request_.files[i].content;
      if (states_[i].differs && !content) out_.needed.push_back(i);
      if (states_[i].differs && content) {
        batch.push_back(i);
        bytes += kParseBytesPerFile + content->size();
      }
      if (bytes < kParseBatchBytes && (batch.empty() || i + 1 < states_.size())) continue;
      const size_t charged = context_.memory != nullptr ? context_.memory->bytes() : 0;
      CO_RETURN_IF_ERROR(co_await Update(batch));
      if (context_.memory != nullptr) context_.memory->Force(charged);  // The batch is freed.
      batch.clear();
      bytes = 0;
    }
    for (size_t i = 0; i < states_.size(); ++i) {
      if (!states_[i].status.ok()) out_.errors[i] = states_[i].status;
    }
    if (request_.prune || request_.include_other_paths || !request_.roots.empty())
      CO_RETURN_IF_ERROR(co_await RemoveGoneFiles());
    co_return absl::OkStatus();
  }

 private:
  absl::Status Check() {
    if (request_.collection.empty()) return Invalid("collection is empty");
    RETURN_IF_ERROR(CheckPaths("roots", request_.roots));
    RETURN_IF_ERROR(CheckPaths("kept_paths", request_.kept_paths));
    if (request_.prune && request_.files.empty() && request_.kept_paths.empty())
      return Invalid("prune with no files would remove everything; drop the collection instead");
    absl::flat_hash_map<std::string_view, size_t> firsts;
    for (size_t i = 0; i < states_.size(); ++i) {
      states_[i].status = CheckSourceFile(request_.files[i]);
      if (const auto [first, is_new] = firsts.emplace(request_.files[i].path, i); !is_new)
        states_[i].status.Update(Invalid("files[", first->second, "] has the same path"));
    }
    return absl::OkStatus();
  }

  // The collection as it is now. One that does not exist is empty.
  Async<absl::StatusOr<SharedSnapshot>> Open() {
    const std::string no_filter;
    const absl::StatusOr<CollectionView> view =
        co_await collections_.Open(request_.collection, no_filter, context_);
    exists_ = view.ok();
    if (absl::IsNotFound(view.status())) co_return std::make_shared<const Snapshot>();
    CO_RETURN_IF_ERROR(view.status());
    co_return view->all;
  }

  Async<absl::Status> Compare() {
    CO_ASSIGN_OR_RETURN(const SharedSnapshot snapshot, co_await Open());
    if (exists_) {
      CO_RETURN_IF_ERROR(CheckModel(
          snapshot->info, collections_.workers().embedder.Resolve(request_.model), false));
    }
    const Pieces pieces = {states_.size(), kFilesPerTask};
    co_return co_await lane_.ForEachIndex(pieces.number(), context_, [&](size_t piece) {
      for (size_t i = pieces[piece].begin; i < pieces[piece].end; ++i) {
        const IndexRequest::File& file = request_.files[i];
        FileState& state = states_[i];
        if (!state.status.ok()) continue;
        const StoredFile stored(*snapshot, file.path);
        state.differs = file.content ? !stored.MatchesContent(*file.content)
                                     : !stored.MatchesSha256(absl::AsciiStrToLower(file.sha256));
        if (state.differs && file.content) state.stale_ids = stored.Ids();
      }
    });
  }

  // Parses and writes the files at these indexes.
  Async<absl::Status> Update(const std::vector<size_t>& batch) {
    ParseRequest sources;
    sources.options.chunks = true;
    CO_RETURN_IF_ERROR(co_await lane_.ForEachIndex(1, context_, [&](size_t /*index*/) {
      for (const size_t i : batch)
        sources.files.push_back({*request_.files[i].content, FormatOfPath(request_.files[i].path)});
    }));
    CallContext on_any_device = context_;
    on_any_device.require_real_gpu = false;  // The caller asks that of the embedding only.
    CO_ASSIGN_OR_RETURN(const ParseResults parsed, co_await parse_(sources, on_any_device));

    size_t item_bytes = 0;
    for (size_t at = 0; at < batch.size(); ++at) {
      absl::Status& status = states_[batch[at]].status;
      status = parsed[at].status;
      status.Update(CheckLimit("it", parsed[at].value.chunks.size(), "chunks", kMaxCallInputs));
      if (status.ok())
        item_bytes += ChunkItemBytes(request_.files[batch[at]].path, parsed[at].value);
      if (out_.parsing.fallback_reason.empty()) out_.parsing = parsed[at].execution;
    }
    CO_RETURN_IF_ERROR(context_.Charge(item_bytes));
    CO_RETURN_IF_ERROR(co_await lane_.ForEachIndex(
        batch.size(), context_, [&](size_t at) { MakeItems(batch[at], parsed[at].value); }));

    std::vector<size_t> changed;
    for (size_t at = 0; at < batch.size(); ++at) {
      const FileState& state = states_[batch[at]];
      if (!state.status.ok()) continue;
      if (!exists_) CO_RETURN_IF_ERROR(co_await Create());
      if (state.items.empty() && state.stale_ids.empty()) continue;
      changed.push_back(batch[at]);
      ++out_.changed_files;
      out_.broken_files += parsed[at].value.errors.empty() ? 0 : 1;
    }
    if (!changed.empty()) CO_RETURN_IF_ERROR(co_await WriteFiles(changed));
    for (const size_t i : batch) states_[i] = {states_[i].status};
    co_return absl::OkStatus();
  }

  void MakeItems(size_t index, const python::ParsedFile& parsed) {
    FileState& state = states_[index];
    const std::string content =
        std::exchange(request_.files[index].content, std::nullopt).value_or("");
    if (!state.status.ok()) return;
    state.items = ItemsOfChunks(request_.files[index].path, content, Sha256Hex(content), parsed);
    absl::flat_hash_set<std::string_view> ids;
    for (const Record& item : state.items) ids.insert(item.id);
    std::erase_if(state.stale_ids, [&](std::string_view id) { return ids.contains(id); });
  }

  Async<absl::Status> Create() {
    CollectionInfo wanted = {request_.collection, request_.model};
    const absl::StatusOr<CollectionInfo> made = co_await collections_.Create(wanted, context_);
    exists_ = true;
    co_return absl::IsAlreadyExists(made.status()) ? absl::OkStatus() : made.status();
  }

  // Writes them at once. If that is refused, it tries each half, until the file at fault is alone.
  Async<absl::Status> WriteFiles(std::span<const size_t> files) {
    absl::Status status;
    {
      UpsertRequest upsert = NewUpsert();
      for (const size_t i : files) {
        std::ranges::move(states_[i].items, std::back_inserter(upsert.records));
        std::ranges::copy(states_[i].stale_ids, std::back_inserter(upsert.removed));
      }
      status = co_await Write(upsert);
      if (!absl::IsInvalidArgument(status)) co_return status;
      auto next = upsert.records.begin();
      for (const size_t i : files) {
        for (Record& item : states_[i].items) item = std::move(*next++);
      }
    }
    if (files.size() == 1) {
      states_[files[0]].status = status;
      co_return absl::OkStatus();
    }
    const std::span<const size_t> first_half = files.first(files.size() / 2);
    const std::span<const size_t> second_half = files.subspan(first_half.size());
    CO_RETURN_IF_ERROR(co_await WriteFiles(first_half));
    co_return co_await WriteFiles(second_half);
  }

  UpsertRequest NewUpsert() const {
    return {.collection = request_.collection,
            .model = request_.model,
            .reuse_vectors = true,
            .overflow = request_.overflow};
  }

  Async<absl::Status> Write(UpsertRequest& upsert) {
    CO_ASSIGN_OR_RETURN(const UpsertResult result, co_await collections_.Upsert(upsert, context_));
    out_.written += std::ssize(upsert.records);
    out_.embedded += result.embedded;
    out_.truncated += result.truncated;
    out_.deleted += result.removed;
    out_.writing = result.ran.work;
    if (result.embedded > 0) AddExecution(result.ran.embedding, out_.embedding);
    co_return absl::OkStatus();
  }

  // The only step that reads the whole collection.
  Async<absl::Status> RemoveGoneFiles() {
    UpsertRequest removal = NewUpsert();
    {
      CO_ASSIGN_OR_RETURN(const SharedSnapshot snapshot, co_await Open());
      ItemsByPath stored;
      for (const SegmentView& part : snapshot->parts) {
        CO_RETURN_IF_ERROR(co_await lane_.ForEachIndex(
            1, context_, [&](size_t /*index*/) { GroupByPath(part, stored); }));
      }
      CO_RETURN_IF_ERROR(co_await lane_.ForEachIndex(
          1, context_, [&](size_t /*index*/) { FindGone(stored, removal.removed); }));
    }
    if (removal.removed.empty()) co_return absl::OkStatus();
    co_return co_await Write(removal);
  }

  void FindGone(const ItemsByPath& stored, std::vector<std::string>& ids) {
    RemovalRule rule(request_.prune);
    for (const IndexRequest::File& file : request_.files) rule.AddFile(file.path);
    for (const std::string& path : request_.kept_paths) rule.AddKept(path);
    for (const std::string& path : request_.roots) rule.AddRoot(path);
    for (const auto& [path, items] : stored) {
      const RemovalRule::Verdict verdict = rule.Judge(path);
      if (verdict == RemovalRule::kOther && request_.include_other_paths)
        out_.other_paths.push_back(PathFromJsonString(path));
      if (verdict != RemovalRule::kRemoved) continue;
      ++out_.removed_files;
      for (const ItemRef item : items) ids.emplace_back(item.id());
    }
  }

  Collections& collections_;
  TaskLane& lane_;
  const ParseFunction& parse_;
  IndexRequest& request_;
  const CallContext& context_;
  IndexResult& out_;
  std::vector<FileState> states_;  // One for each of the request's files.
  bool exists_ = false;
};

}  // namespace

Async<absl::Status> IndexSources(Collections& collections, const ParseFunction& parse,
                                 IndexRequest& request, const CallContext& context,
                                 IndexResult& out) {
  CO_RETURN_IF_ERROR(CheckLimit("files", request.files.size(), "items", kMaxNamedFiles));
  CO_RETURN_IF_ERROR(context.Charge(request.files.size() * sizeof(FileState)));
  IndexCall call(collections, parse, request, context, out);
  co_return co_await call.Run();
}

}  // namespace tercet::indexing
