// tercet index. All that it knows of earlier runs is in the items' metadata, and each file is
// written in one batch, so any run goes on from where the last one stopped.

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/index_writer.h"
#include "client/cli/item_sources.h"
#include "client/cli/output/items.h"
#include "client/cli/parse_files.h"
#include "client/lib/files/source_file.h"
#include "client/lib/files/text_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// What the collection has from each file: by the file's path as JSON, each id's digest.
using Digests = std::map<std::string, std::string>;
using Known = std::map<std::string, Digests>;

absl::StatusOr<Known> ReadKnown(Client& client, const std::string& collection) {
  v1::ExportRequest request;
  request.set_collection(collection);
  request.set_omit_text(true);
  request.set_omit_vectors(true);
  Known known;
  RETURN_IF_ERROR(collections::ForEachItem(client, request, [&](const v1::Item& item) {
    const absl::StatusOr<JsonDocument> metadata = JsonDocument::Parse(item.metadata());
    if (metadata.ok() && metadata->root()[collections::kSourceKey].present())
      known[std::string(metadata->root()[collections::kSourceKey].text())][item.id()] =
          metadata->root()[collections::kDigestKey].String();
    return absl::OkStatus();
  }));
  return known;
}

std::vector<std::string> IdsOf(const Digests& digests) {
  std::vector<std::string> ids;
  for (const auto& [id, digest] : digests) ids.push_back(id);
  return ids;
}

std::string PathOf(const std::string& json) { return JsonDocument::Parse(json)->root().String(); }

// Whether the file of this JSON is `path`, or is in that folder.
bool IsUnder(const std::string& json, const std::string& path) {
  const std::string folder = JsonString(path.ends_with('/') ? path : path + "/");
  return json == JsonString(path) ||
         json.starts_with(std::string_view(folder).substr(0, folder.size() - 1));
}

struct IndexJob {
  std::string collection;
  files::FileSearch search;
  std::string model;         // Of records' vectors that name none.
  v1::UpsertRequest upsert;  // Its options.
  bool prune = false;
};

class Indexer {
 public:
  Indexer(const IndexJob& command, Client& client, IndexWriter& writer, Known known)
      : command_(command),
        client_(client),
        writer_(writer),
        known_(std::move(known)),
        roots_(command.search.paths.size()) {
    std::ranges::transform(command.search.paths, roots_.begin(), files::SourcePath);
    for (const auto& [json, digests] : known_) {
      const std::string path = PathOf(json);
      std::error_code error;
      if (std::ranges::count(roots_, path) > 0 || !std::filesystem::exists(path, error)) continue;
      for (const std::string& id : IdsOf(digests)) elsewhere_.emplace(id, &json);
    }
  }

  absl::Status Run() {
    std::vector<files::FoundFile> files;
    files::FileFinder walker(command_.search);
    while (std::optional<files::FoundFile> file = walker.Next()) files.push_back(*std::move(file));
    for (size_t i = 0; i < files.size(); ++i) {
      progress_.Show(static_cast<int64_t>(i), std::ssize(files));
      RETURN_IF_ERROR(Visit(files[i]));
    }
    RETURN_IF_ERROR(writer_.Flush());
    RETURN_IF_ERROR(DropTheRest());
    if (seen_.empty() && removed_ == 0 && writer_.tally().failed == 0)
      return files::NoPythonFound(command_.search);
    return writer_.Flush();
  }

  int64_t files() const { return std::ssize(seen_); }
  int64_t changed() const { return changed_; }
  int64_t removed() const { return removed_; }
  int64_t missing() const { return missing_; }
  int64_t broken() const { return broken_; }

 private:
  absl::Status Visit(const files::FoundFile& file) {
    const std::string path = file.path == "-" ? "-" : files::SourcePath(file.path);
    const auto read = IsJsonLines(path) ? files::ReadText : files::ReadSource;
    const absl::StatusOr<std::string> bytes = file.status.ok() ? read(file.path) : file.status;
    if (!bytes.ok()) {
      writer_.Fail(ToStd(bytes.status().message()));
      unread_.push_back(path);
      return absl::OkStatus();
    }
    if (!seen_.insert(JsonString(path)).second) return absl::OkStatus();
    Digests old = std::move(known_[JsonString(path)]);
    return IsJsonLines(path) ? AddRecords(file.path, path, *bytes, old)
                             : AddPython(file.path, path, *bytes, old);
  }

  absl::Status AddPython(const std::string& given, const std::string& path,
                         const std::string& source, Digests& old) {
    const std::string digest = DigestOf(source, old.size());
    if (!old.empty() &&
        std::ranges::all_of(old, [&](const auto& one) { return one.second == digest; }))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const v1::ParseResult parsed, ParseForChunks(client_, given, source));
    if (parsed.has_error()) {
      writer_.Fail(Cat(given, ": ", parsed.error().message()));
      return absl::OkStatus();
    }
    IndexWriter::Change change = {given, ItemsOfChunks(path, source, parsed)};
    if (change.items.empty() && old.empty()) return absl::OkStatus();
    for (const v1::Item& item : change.items) old.erase(item.id());
    change.stale = IdsOf(old);
    ++changed_;
    broken_ += parsed.syntax_errors().empty() ? 0 : 1;
    return writer_.Add(std::move(change));
  }

  absl::Status AddRecords(const std::string& given, const std::string& path, std::string_view text,
                          Digests& old) {
    const std::vector<files::Line> lines = files::SplitLines(text);
    Progress progress("Indexed", "record");
    bool changed = false;
    bool whole = !lines.empty() || !old.empty();
    if (!whole) writer_.Fail(Cat(given, " has no records"));
    for (const files::Line& line : lines) {
      progress.Show(&line - lines.data(), std::ssize(lines));
      const std::string place = Cat(given, ":", line.number);
      absl::StatusOr<RecordItem> record = ItemOfRecord(path, line);
      if (const auto taken = elsewhere_.find(record.ok() ? record->item.id() : "");
          taken != elsewhere_.end())
        record = Invalid("its id is also that of an item from ", PathOf(*taken->second));
      if (record.ok()) {
        const auto [first, is_new] = places_.emplace(record->item.id(), place);
        if (!is_new) record = Invalid("its id is also that of ", first->second);
      }
      if (!record.ok()) {
        writer_.Fail(Cat(place, ": ", record.status().message()));
        whole = false;
        continue;
      }
      if (const auto before = old.extract(record->item.id());
          before && before.mapped() == record->digest)
        continue;
      changed = true;
      const bool unnamed = record->model.empty() && !record->item.vector().empty();
      RETURN_IF_ERROR(writer_.Add(
          {place, {std::move(record->item)}, {}, unnamed ? command_.model : record->model}));
    }
    // A line that cannot be read may be any of the records that seem to have gone. Standard input
    // is no one file.
    if (!whole || path == "-") old.clear();
    changed_ += changed || !old.empty() ? 1 : 0;
    gone_records_.merge(old);
    return absl::OkStatus();
  }

  absl::Status DropTheRest() {
    Digests gone = std::move(gone_records_);
    for (auto& [json, digests] : known_) {
      const auto holds = [&json = json](const std::string& path) { return IsUnder(json, path); };
      if (seen_.contains(json) || std::ranges::any_of(unread_, holds)) continue;
      // A folder's walk finds no JSON Lines, so one of those has gone only if it is not there.
      const std::string path = PathOf(json);
      std::error_code error;
      const bool lost = std::ranges::any_of(roots_, holds) &&
                        !(IsJsonLines(path) && std::filesystem::exists(path, error));
      // After a mistyped path, all would seem to be from elsewhere.
      if (!lost && !(command_.prune && unread_.empty() && !seen_.empty())) {
        missing_ += path == "-" || std::filesystem::exists(path, error) ? 0 : 1;
        continue;
      }
      ++removed_;
      gone.merge(digests);
    }
    // A record may have moved to another file.
    std::erase_if(gone, [&](const auto& one) { return places_.contains(one.first); });
    return gone.empty() ? absl::OkStatus()
                        : writer_.Add({command_.collection, {}, IdsOf(gone), ""});
  }

  const IndexJob& command_;
  Client& client_;
  IndexWriter& writer_;
  Known known_;
  std::vector<std::string> roots_;
  std::map<std::string, const std::string*>
      elsewhere_;  // The files of ids that no record may take.
  Progress progress_{"Indexed", "file"};
  std::set<std::string> seen_;                 // As `known_` has them.
  std::vector<std::string> unread_;            // Files and folders, whose items stay.
  std::map<std::string, std::string> places_;  // Of records, by id.
  Digests gone_records_;
  int64_t changed_ = 0;
  int64_t removed_ = 0;
  int64_t missing_ = 0;  // Files from elsewhere that are no longer there.
  int64_t broken_ = 0;
};

class IndexCommand final : public ClientCommand {
 public:
  IndexCommand() : ClientCommand("index", "Bring a collection up to date with source files") {}

 private:
  void AddFlags(Flags& flags) override {
    AddStoreFlag(flags);
    AddFileSearchFlags(flags, job_.search, "Python files, folders, or .jsonl files of {id, text}");
    AddCollectionFlag(flags, job_.collection);
    AddModelFlag(flags);
    AddOverflowFlag(flags, [&](v1::Overflow value) { job_.upsert.set_overflow(value); });
    flags.AddSwitch("--prune", job_.prune, "Also delete the items from any other path");
    AddRequireGpuFlag(flags, job_.upsert);
  }

  std::string EmbedsFor() const override { return job_.collection; }
  absl::StatusOr<ExitCode> Call(Client& client) override;

  IndexJob job_;
};

absl::StatusOr<ExitCode> IndexCommand::Call(Client& client) {
  job_.model = model();
  job_.upsert.set_model(request_model());
  absl::StatusOr<Known> known = ReadKnown(client, job_.collection);
  if (!absl::IsNotFound(known.status())) RETURN_IF_ERROR(known.status());
  v1::UpsertRequest blank = job_.upsert;
  blank.set_collection(job_.collection);
  blank.set_reuse_vectors(true);
  IndexWriter writer(client, blank, known.ok(), blank.model());
  // This checks the model even if nothing has changed.
  if (known.ok() && !blank.model().empty()) RETURN_IF_ERROR(client.Upsert(blank).status());
  Indexer indexer(job_, client, writer, std::move(known).value_or(Known()));
  RETURN_IF_ERROR(indexer.Run());
  const IndexWriter::Tally& tally = writer.tally();
  if (tally.failed == 0) RETURN_IF_ERROR(writer.Create({}));
  const absl::StatusOr<v1::Collection> now = collections::Describe(client, job_.collection);
  RETURN_IF_ERROR(absl::IsNotFound(now.status()) ? Invalid("nothing was indexed") : now.status());

  if (json()) {
    JsonObject line = CollectionToJson(*now);
    line.Add("files", indexer.files())
        .Add("changed_files", indexer.changed())
        .Add("removed_files", indexer.removed());
    line.Add("written", tally.written)
        .Add("embedded", tally.embedded)
        .Add("truncated", tally.truncated);
    line.Add("deleted", tally.deleted)
        .Add("failed", tally.failed)
        .Add("missing_files", indexer.missing());
    if (tally.embedded > 0) line.AddRaw("execution", ToJson(tally.execution));
    PrintRaw(line.Finish());
  } else {
    Print(Cat("Indexed ", Count(indexer.files(), "file"), ": ", indexer.changed(),
              " new or changed, ", indexer.removed(), " removed",
              indexer.broken() > 0 ? Cat(", ", indexer.broken(), " with syntax errors") : "",
              tally.failed > 0 ? Cat("; ", Count(tally.failed, "error")) : "", "."));
    if (tally.embedded > 0)
      Print(Cat("Embedded ", Count(tally.embedded, "item"), tally.places.Text(), ", ",
                tally.truncated, " of them cut to the model's length."));
    if (indexer.missing() > 0)
      Print(Cat("It also holds ", Count(indexer.missing(), "file"),
                " from other paths that cannot be found; --prune deletes their items."));
    Print(CollectionText(*now));
  }
  return tally.failed > 0 ? kFailed : kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewIndexCommand() { return std::make_unique<IndexCommand>(); }

}  // namespace tercet::cli
