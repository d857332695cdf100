// tercet search

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/collection_commands.h"
#include "client/cli/item_sources.h"
#include "client/cli/items.h"
#include "client/cli/parse_files.h"
#include "client/cli/text_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr size_t kSnippetLines = 3;
constexpr size_t kSnippetBytes = 110;
constexpr size_t kQueriesPerCall = 256;

struct Question {
  std::string id = "null";  // As JSON.
  v1::Query query;
  std::string model;
  std::string place;  // Of a record.
  absl::Status status;
};

Question QuestionOf(const std::string& path, const Line& line) {
  Question question;
  if (const auto document = JsonDocument::Parse(line.text);
      document.ok() && document->root()["id"].present())
    question.id = document->root()["id"].text();
  absl::StatusOr<RecordItem> record = ItemOfRecord(path, line);
  question.place = Cat(path, ":", line.number);
  question.status = Annotate(record.status(), question.place);
  if (!record.ok()) return question;
  question.query.set_text(record->item.text());
  question.query.set_vector(record->item.vector());
  question.model = record->model;
  return question;
}

// The item at FILE:LINE, as the file is now. It need not be in the collection.
absl::StatusOr<RecordItem> Example(const std::string& like, Client& client) {
  const size_t colon = like.rfind(':');
  int number = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(like.substr(colon + 1), &number) ||
      number < 1)
    return Invalid("--like must be FILE:LINE");
  const std::string file = like.substr(0, colon);
  const std::string path = SourcePath(file);
  if (IsJsonLines(file)) {
    ASSIGN_OR_RETURN(const std::string text, ReadText(file));
    for (const Line& line : SplitLines(text)) {
      if (line.number == number) return Annotate(ItemOfRecord(path, line), like);
    }
  } else {
    ASSIGN_OR_RETURN(const std::string source, ReadSource(file));
    ASSIGN_OR_RETURN(const v1::ParseResult parsed, ParseForChunks(client, file, source));
    if (parsed.has_error()) return Invalid(file, ": ", parsed.error().message());
    if (!parsed.cells().empty())
      return Invalid("--like takes no notebook, since its lines are counted by cell");
    for (v1::Item& item : ItemsOfChunks(path, source, parsed)) {
      if (const ItemLabel label(item); label.line <= number && number <= label.end_line)
        return RecordItem{std::move(item), "", ""};
    }
  }
  return Invalid("there is no code at ", like);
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

class Asker {
 public:
  Asker(Client& client, v1::SearchRequest blank, bool json)
      : client_(client), blank_(std::move(blank)), json_(json) {}

  // The example itself is no answer.
  void LeaveOut(const std::string& id) { left_out_ = id; }

  absl::Status Ask(std::span<Question> questions, bool titled) {
    v1::SearchRequest request = blank_;
    if (!left_out_.empty()) request.set_k(request.k() + 1);
    for (const Question& question : questions) {
      if (question.status.ok()) *request.add_queries() = question.query;
      if (!question.model.empty()) request.set_model(question.model);
    }
    absl::StatusOr<v1::SearchResponse> response = v1::SearchResponse();
    if (!request.queries().empty()) response = client_.Search(std::move(request));
    // One query's fault fails it alone.
    if (titled && ToStd(response.status().message()).starts_with("queries[")) {
      if (questions.size() == 1) {
        questions[0].status = Annotate(response.status(), questions[0].place);
        return Ask(questions, titled);
      }
      RETURN_IF_ERROR(Ask(questions.first(questions.size() / 2), titled));
      return Ask(questions.subspan(questions.size() / 2), titled);
    }
    RETURN_IF_ERROR(response.status());
    if (response->has_execution()) places_.Add(response->execution());
    if (fallback_.empty()) fallback_ = response->execution().fallback_reason();
    auto next = response->hits().begin();
    for (int index = 0; const Question& question : questions) {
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
    if (!json_ && fallback_.starts_with("the vectors"))
      Print(Cat("It was searched from the host's memory: ", fallback_, "."));
    return failed_ ? kFailed : kAllWell;
  }

 private:
  void Show(const Question& question, std::span<const v1::Hit* const> hits,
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
  std::string left_out_;
  Places places_;
  std::string fallback_;
  int64_t hit_count_ = 0;
  bool failed_ = false;
};

}  // namespace

absl::StatusOr<ExitCode> Run(const SearchCommand& command, Client& client, bool json) {
  v1::SearchRequest blank = command.request;
  blank.set_collection(command.scope.collection);
  blank.set_include_text(true);
  blank.set_as_documents(!command.like.empty());
  ASSIGN_OR_RETURN(*blank.mutable_filter(), command.scope.Filter());
  Asker asker(client, blank, json);
  std::vector<Question> questions;
  if (!command.queries.empty()) {
    ASSIGN_OR_RETURN(const std::string text, ReadText(command.queries));
    for (const Line& line : SplitLines(text))
      questions.push_back(QuestionOf(command.queries, line));
    if (questions.empty()) return Invalid(command.queries, " has no records");
  } else if (!command.like.empty()) {
    ASSIGN_OR_RETURN(const RecordItem example, Example(command.like, client));
    Question& question = questions.emplace_back(JsonString(command.like));
    question.query.set_text(example.item.text());
    question.query.set_vector(example.item.vector());
    question.model = example.model;
    asker.LeaveOut(example.item.id());
  } else {
    const std::string text = absl::StrJoin(command.words, " ");
    if (text.empty()) return Invalid("give a query, --like or --queries");
    questions.emplace_back(JsonString(text)).query.set_text(text);
  }
  for (std::span<Question> rest = questions; !rest.empty();) {
    size_t count = 1;
    while (count < std::min(rest.size(), kQueriesPerCall) && rest[count].model == rest[0].model)
      ++count;
    RETURN_IF_ERROR(asker.Ask(rest.first(count), !command.queries.empty()));
    rest = rest.subspan(count);
  }
  return asker.Finish();
}

}  // namespace tercet::cli
