// tercet search

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/default_models.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/collection_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/searcher.h"
#include "client/lib/files/text_file.h"
#include "client/lib/sources/item_at.h"

namespace tercet::cli {
namespace {

constexpr size_t kQueriesPerCall = 256;

using sources::RecordItem;

SearchQuery QueryOfRecord(const std::string& path, const files::Line& line) {
  SearchQuery question;
  if (const auto document = JsonDocument::Parse(line.text);
      document.ok() && document->root()["id"].present())
    question.id = document->root()["id"].text();
  absl::StatusOr<RecordItem> record = sources::ItemOfRecord(path, line);
  question.place = Cat(path, ":", line.number);
  question.status = Annotate(record.status(), question.place);
  if (!record.ok()) return question;
  question.query.set_text(record->item.text());
  question.query.set_vector(record->item.vector());
  question.model = record->model;
  return question;
}

// `like` is FILE:LINE.
absl::StatusOr<RecordItem> ReadExample(const std::string& like, Client& client) {
  const size_t colon = like.rfind(':');
  int number = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(like.substr(colon + 1), &number) ||
      number < 1)
    return Invalid("--like must be FILE:LINE");
  return sources::ItemAt(client, like.substr(0, colon), number);
}

class SearchCommand final : public CollectionCommand {
 public:
  SearchCommand() : CollectionCommand("search", "Find code by what it does, or by example") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("query", words_, "What to look for").Utf8();
    flags.Add("--like", like_, "Or FILE:LINE, to find code like that").Excludes("query");
    flags.Add("--queries", queries_, "Or JSON Lines of {id, text}, or - for standard input")
        .Excludes("query")
        .Excludes("--like");
    AddCollectionFlags(flags);
    request_.set_k(10);
    flags.AddSetter<int>(
             "-k", [&](int k) { request_.set_k(k); }, "How many hits, at most")
        .InRange(1, kMaxCount)
        .ShowDefault("10");
    flags.AddSetter<float>(
        "--min-score", [&](float score) { request_.set_min_score(score); },
        "Only hits with at least this score");
    AddEnumFlag<v1::SearchMode>(
        flags, "--mode", "SEARCH_MODE_", {"code", "hybrid", "vector", "keyword"},
        [&](v1::SearchMode mode) { request_.set_mode(mode); }, "What to rank by");
    flags.AddSwitch(
        "--rerank",
        [&] {
          if (server_settings().reranker.empty()) server_settings().reranker = kDefaultReranker;
        },
        "Have a cross-encoder order the best hits");
    flags.AddSetter<std::string>(
        "--rerank-model",
        [&](const std::string& name) { server_settings().reranker = rerank_model_ = name; },
        "Like --rerank, with this cross-encoder");
    AddFilterFlags(flags, filter_);
    AddModelFlag(flags);
    AddRequireGpuFlag(flags, request_);
  }

  std::string EmbedsFor() const override { return collection(); }
  absl::StatusOr<std::vector<SearchQuery>> ReadQueries(Client& client,
                                                       Searcher::Options& options) const;
  std::string HowVectorsCome();
  absl::StatusOr<ExitCode> Call(Client& client) override;

  v1::SearchRequest request_;  // Without its queries.
  collections::ItemFilter filter_;
  std::vector<std::string> words_;
  std::string queries_;  // A file.
  std::string rerank_model_;
  std::string like_;  // FILE:LINE
};

absl::StatusOr<std::vector<SearchQuery>> SearchCommand::ReadQueries(
    Client& client, Searcher::Options& options) const {
  std::vector<SearchQuery> questions;
  if (!queries_.empty()) {
    ASSIGN_OR_RETURN(const std::string text, files::ReadText(queries_));
    for (const files::Line& line : files::SplitLines(text))
      questions.push_back(QueryOfRecord(queries_, line));
    if (questions.empty()) return Invalid(queries_, " has no records");
  } else if (!like_.empty()) {
    ASSIGN_OR_RETURN(const RecordItem example, ReadExample(like_, client));
    SearchQuery& question = questions.emplace_back(JsonString(like_));
    question.query.set_text(example.item.text());
    question.query.set_vector(example.item.vector());
    question.query.set_name(RepairUtf8(Utf8Prefix(ItemLabel(example.item).name, 1000)));
    question.model = example.model;
    options.example = example.item;
  } else {
    const std::string text = absl::StrJoin(words_, " ");
    if (text.empty()) return Invalid("give a query, --like or --queries");
    questions.emplace_back(JsonString(text)).query.set_text(text);
  }
  return questions;
}

std::string SearchCommand::HowVectorsCome() {
  if (is_named()) return "`tercet index` adds the rest";
  if (const absl::Status& problem = folder_index().model_problem(); !problem.ok())
    return std::string(problem.message());
  return is_local() ? "each search adds some, and `tercet index` the rest"
                    : "the server is adding the rest";
}

absl::StatusOr<ExitCode> SearchCommand::Call(Client& client) {
  // --min-score is a bound on hybrid's score, unless a mode is named.
  const v1::SearchMode mode = request_.mode();
  const bool as_code = mode == v1::SEARCH_MODE_UNSPECIFIED && !request_.has_min_score();
  Searcher::Options options = {request_, as_code, json(), /*titled=*/!queries_.empty()};
  if (const std::string& reranker = server_settings().reranker; !reranker.empty())
    options.reranker = is_local() ? reranker : rerank_model_;
  ASSIGN_OR_RETURN(*options.blank.mutable_filter(), filter_.ToJson());
  ASSIGN_OR_RETURN(std::vector<SearchQuery> questions, ReadQueries(client, options));
  const bool needs_vectors =
      !as_code && mode != v1::SEARCH_MODE_CODE && mode != v1::SEARCH_MODE_KEYWORD;
  RETURN_IF_ERROR(RefreshUnlessNamed(client, needs_vectors || request_.require_real_gpu()));
  options.blank.set_collection(collection());
  options.blank.set_model(request_model());
  options.warns_of_filter = !filter_.metadata.empty() || !filter_.language.empty();
  options.blank.set_include_text(true);
  options.blank.set_as_documents(!like_.empty());
  ASSIGN_OR_RETURN(const ExitCode of_paths, WarnOfUnmatchedPaths(client, collection(), filter_));

  Searcher searcher(client, std::move(options));
  for (std::span<SearchQuery> rest = questions; !rest.empty();) {
    size_t count = 1;
    while (count < std::min(rest.size(), kQueriesPerCall) && rest[count].model == rest[0].model)
      ++count;
    RETURN_IF_ERROR(searcher.Ask(rest.first(count)));
    rest = rest.subspan(count);
  }
  const ExitCode code =
      searcher.Finish(is_named() ? collection() : folder_index().folder(), HowVectorsCome());
  if (!is_named() && !is_local()) RETURN_IF_ERROR(folder_index().FillInBackground());
  // A private server ends with the command, so it embeds a little once the hits are out.
  if (!is_named() && is_local() && !folder_index().is_new()) {
    std::fflush(stdout);
    const bool had_model = folder_index().model_problem().ok();
    RETURN_IF_ERROR(folder_index().FillFor(std::chrono::milliseconds(250)));
    if (const absl::Status& problem = folder_index().model_problem(); !problem.ok() && had_model)
      PrintError(Cat("no vectors were added: ", problem.message()));
  }
  return std::max(code, of_paths);
}

}  // namespace

std::unique_ptr<Command> NewSearchCommand() { return std::make_unique<SearchCommand>(); }

}  // namespace tercet::cli
