// tercet index

#include "client/lib/sources/index.h"

#include <memory>
#include <optional>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/output/print.h"
#include "client/cli/output/progress.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintIndexJson(const sources::IndexSummary& done, const v1::Collection& collection) {
  JsonObject line = CollectionToJson(collection);
  line.Add("files", done.files)
      .Add("changed_files", done.changed_files)
      .Add("removed_files", done.removed_files)
      .Add("written", done.written)
      .Add("embedded", done.embedded)
      .Add("truncated", done.truncated)
      .Add("deleted", done.deleted)
      .Add("failed", done.failed)
      .Add("missing_files", done.missing_files);
  if (!done.embeddings.empty()) line.AddRaw("execution", ToJson(done.embeddings.back()));
  PrintRaw(line.Finish());
}

void PrintIndexText(const sources::IndexSummary& done, const v1::Collection& collection) {
  Print(Cat("Indexed ", Count(done.files, "file"), ": ", done.changed_files, " new or changed, ",
            done.removed_files, " removed",
            done.broken_files > 0 ? Cat(", ", done.broken_files, " with syntax errors") : "",
            done.failed > 0 ? Cat("; ", Count(done.failed, "error")) : "", "."));
  if (done.embedded > 0) {
    Places places;
    for (const v1::Execution& execution : done.embeddings) places.Add(execution);
    Print(Cat("Embedded ", Count(done.embedded, "item"), places.Text(), ", ", done.truncated,
              " of them cut to the model's length."));
  }
  if (done.missing_files > 0) {
    Print(Cat("It also holds ", Count(done.missing_files, "file"),
              " from other paths that cannot be found; --prune deletes their items."));
  }
  Print(CollectionText(collection));
}

class IndexCommand final : public ClientCommand {
 public:
  IndexCommand() : ClientCommand("index", "Bring a collection up to date with source files") {}

 private:
  void AddFlags(Flags& flags) override {
    AddStoreFlag(flags);
    AddFileSearchFlags(flags, options_.search,
                       "Python files, folders, or .jsonl files of {id, text}");
    AddCollectionFlag(flags, options_.collection);
    AddModelFlag(flags);
    AddOverflowFlag(flags, [&](v1::Overflow value) { options_.overflow = value; });
    flags.AddSwitch("--prune", options_.prune, "Also delete the items from any other path");
    flags.AddSwitch("--require-gpu", options_.require_real_gpu,
                    "Fail unless a real GPU does the work");
  }

  std::string EmbedsFor() const override { return options_.collection; }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    Progress files("Indexed", "file");
    Progress records("Indexed", "record");
    sources::IndexOptions options = options_;
    options.model = request_model();
    options.vector_model = model();
    options.on_error = PrintError;
    options.on_files = std::bind_front(&Progress::Show, &files);
    options.on_records = std::bind_front(&Progress::Show, &records);
    ASSIGN_OR_RETURN(const sources::IndexSummary done, sources::IndexFiles(client, options));
    const absl::StatusOr<v1::Collection> now = collections::Describe(client, options.collection);
    RETURN_IF_ERROR(absl::IsNotFound(now.status()) ? Invalid("nothing was indexed") : now.status());
    (json() ? PrintIndexJson : PrintIndexText)(done, *now);
    return done.failed > 0 ? kFailed : kAllWell;
  }

  sources::IndexOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewIndexCommand() { return std::make_unique<IndexCommand>(); }

}  // namespace tercet::cli
