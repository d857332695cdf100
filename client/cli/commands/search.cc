// tercet search

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/output/print.h"
#include "client/lib/files/text_file.h"
#include "client/lib/sources/item_at.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr size_t kSnippetLines = 3;
constexpr size_t kSnippetBytes = 110;
constexpr size_t kQueriesPerCall = 256;

using sources::RecordItem;

struct SearchQuery {
  std::string id = "null";  // As JSON.
  v1::Query query;
  std::string model;
  std::string place;  // FILE:LINE, if the query is a record of a file.
  absl::Status status;
};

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

void PrintHit(const v1::Hit& hit) {
  const ItemLabel label(hit.item());
  Print(absl::StrFormat("%s  %s%s%.3f", label.Place(), label.name, label.name.empty() ? "" : "  ",
                        hit.score()));
  size_t shown = 0;
  for (const std::string& line : DedentedLines(hit.item().text())) {
    if (line.find_first_not_of(" \"'") == std::string::npos || shown++ >= kSnippetLines) continue;
    Print(Cat("    ", Utf8Prefix(line, kSnippetBytes), line.size() > kSnippetBytes ? "..." : ""));
  }
}

std::string HitToJson(const v1::Hit& hit) {
  const auto number = [](float value) {
    const std::string array = JsonFloats({&value, 1});
    return array.substr(1, array.size() - 2);
  };
  JsonObject json = ItemLabel(hit.item()).ToJson();
  json.AddRaw("score", number(hit.score()))
      .AddRaw("cosine", number(hit.cosine()))
      .AddRaw("bm25", number(hit.bm25()));
  return json.Add("text", hit.item().text()).AddRaw("metadata", OwnMetadata(hit.item())).Finish();
}

class Searcher {
 public:
  Searcher(Client& client, v1::SearchRequest blank, bool json, bool as_code)
      : client_(client), blank_(std::move(blank)), json_(json), as_code_(as_code) {}

  // Keeps an item out of the hits, so that --like does not find its own example.
  void LeaveOut(const std::string& id) { left_out_ = id; }

  absl::Status Ask(std::span<SearchQuery> questions, bool titled) {
    v1::SearchRequest request = blank_;
    if (!left_out_.empty()) request.set_k(request.k() + 1);
    for (const SearchQuery& question : questions) {
      if (question.status.ok()) *request.add_queries() = question.query;
      if (!question.model.empty()) request.set_model(question.model);
    }
    if (as_code_ && std::ranges::none_of(request.queries(),
                                         [](const v1::Query& one) { return one.text().empty(); }))
      request.set_mode(v1::SEARCH_MODE_CODE);
    absl::StatusOr<v1::SearchResponse> response = v1::SearchResponse();
    if (!request.queries().empty()) response = client_.Search(std::move(request));
    // If one query of a batch is bad, each half is tried, until that query fails alone.
    if (titled && HasReason(response.status(), ErrorReason::kBadQuery)) {
      if (questions.size() == 1) {
        questions[0].status = Annotate(response.status(), questions[0].place);
        return Ask(questions, titled);
      }
      RETURN_IF_ERROR(Ask(questions.first(questions.size() / 2), titled));
      return Ask(questions.subspan(questions.size() / 2), titled);
    }
    RETURN_IF_ERROR(response.status());
    if (response->has_execution()) places_.Add(response->execution());
    if (response->exceeded_gpu_memory()) fallback_ = response->execution().fallback_reason();
    auto next = response->hits().begin();
    for (int index = 0; const SearchQuery& question : questions) {
      std::vector<const v1::Hit*> hits;
      for (; question.status.ok() && next != response->hits().end() && next->query() == index;
           ++next) {
        if (next->item().id() != left_out_ && std::ssize(hits) < blank_.k()) hits.push_back(&*next);
      }
      index += question.status.ok() ? 1 : 0;
      Show(question, hits, *response, titled);
    }
    return absl::OkStatus();
  }

  ExitCode Finish() const {
    if (!json_)
      Print(Cat(Count(hit_count_, "hit"), " in ", blank_.collection(), places_.Text(), "."));
    if (!json_ && !fallback_.empty())
      Print(Cat("It was searched from the host's memory: ", fallback_, "."));
    return failed_ ? kFailed : kAllWell;
  }

 private:
  void Show(const SearchQuery& question, std::span<const v1::Hit* const> hits,
            const v1::SearchResponse& response, bool titled) {
    JsonObject line;
    line.AddRaw("id", question.id);
    hit_count_ += std::ssize(hits);
    if (!question.status.ok()) {
      failed_ = true;
      if (json_) PrintRaw(line.Add("error", ToStd(question.status.message())).Finish());
      PrintError(ToStd(question.status.message()));
    } else if (json_) {
      std::vector<std::string> all;
      for (const v1::Hit* hit : hits) all.push_back(HitToJson(*hit));
      PrintRaw(
          line.AddArray("hits", all).AddRaw("execution", ToJson(response.execution())).Finish());
    } else {
      if (titled)
        Print(Cat("== ", question.id, ": ",
                  Utf8Prefix(DedentedLines(question.query.text())[0], kSnippetBytes)));
      for (const v1::Hit* hit : hits) PrintHit(*hit);
    }
  }

  Client& client_;
  const v1::SearchRequest blank_;
  const bool json_;
  const bool as_code_;
  std::string left_out_;
  Places places_;
  std::string fallback_;
  int64_t hit_count_ = 0;
  bool failed_ = false;
};

class SearchCommand final : public ClientCommand {
 public:
  SearchCommand() : ClientCommand("search", "Find code by what it does, or by example") {}

 private:
  void AddFlags(Flags& flags) override {
    AddStoreFlag(flags);
    flags.Add("query", words_, "What to look for").Utf8();
    flags.Add("--like", like_, "Or FILE:LINE, to find code like that").Excludes("query");
    flags.Add("--queries", queries_, "Or JSON Lines of {id, text}, or - for standard input")
        .Excludes("query")
        .Excludes("--like");
    AddCollectionFlag(flags, *request_.mutable_collection());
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
    AddFilterFlags(flags, filter_);
    AddModelFlag(flags);
    AddRequireGpuFlag(flags, request_);
  }

  std::string EmbedsFor() const override { return request_.collection(); }
  absl::StatusOr<ExitCode> Call(Client& client) override;

  v1::SearchRequest request_;  // Without its queries.
  collections::ItemFilter filter_;
  std::vector<std::string> words_;
  std::string queries_;  // A file.
  std::string like_;     // FILE:LINE
};

absl::StatusOr<ExitCode> SearchCommand::Call(Client& client) {
  request_.set_model(request_model());
  request_.set_include_text(true);
  request_.set_as_documents(!like_.empty());
  // --min-score is a bound on hybrid's score, unless a mode is named.
  const bool as_code =
      request_.mode() == v1::SEARCH_MODE_UNSPECIFIED && like_.empty() && !request_.has_min_score();
  ASSIGN_OR_RETURN(*request_.mutable_filter(), filter_.ToJson());
  Searcher searcher(client, request_, json(), as_code);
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
    question.model = example.model;
    searcher.LeaveOut(example.item.id());
  } else {
    const std::string text = absl::StrJoin(words_, " ");
    if (text.empty()) return Invalid("give a query, --like or --queries");
    questions.emplace_back(JsonString(text)).query.set_text(text);
  }
  for (std::span<SearchQuery> rest = questions; !rest.empty();) {
    size_t count = 1;
    while (count < std::min(rest.size(), kQueriesPerCall) && rest[count].model == rest[0].model)
      ++count;
    RETURN_IF_ERROR(searcher.Ask(rest.first(count), !queries_.empty()));
    rest = rest.subspan(count);
  }
  return searcher.Finish();
}

}  // namespace

std::unique_ptr<Command> NewSearchCommand() { return std::make_unique<SearchCommand>(); }

}  // namespace tercet::cli
