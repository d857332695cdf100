#include "client/cli/searcher.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/error_reason.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output/items.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr size_t kSnippetLines = 3;
constexpr size_t kSnippetBytes = 110;
// The least number of hits that the reranker chooses among.
constexpr int64_t kRerankedHits = 30;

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

}  // namespace

absl::Status Searcher::Ask(std::span<SearchQuery> questions) {
  v1::SearchRequest request = options_.blank;
  const int64_t candidates = options_.reranker ? std::max(request.k(), kRerankedHits) : request.k();
  request.set_k(candidates + (options_.example ? 1 : 0));
  for (const SearchQuery& question : questions) {
    if (question.status.ok()) *request.add_queries() = question.query;
    if (!question.model.empty()) request.set_model(question.model);
  }
  if (options_.as_code && std::ranges::none_of(request.queries(), [](const v1::Query& one) {
        return one.text().empty();
      }))
    request.set_mode(v1::SEARCH_MODE_CODE);
  absl::StatusOr<v1::SearchResponse> response = v1::SearchResponse();
  if (!request.queries().empty()) response = client_.Search(std::move(request));
  // If one query of a batch is bad, each half is tried, until that query fails alone.
  if (options_.titled && HasReason(response.status(), ErrorReason::kBadQuery)) {
    if (questions.size() == 1) {
      questions[0].status = Annotate(response.status(), questions[0].place);
      return Ask(questions);
    }
    RETURN_IF_ERROR(Ask(questions.first(questions.size() / 2)));
    return Ask(questions.subspan(questions.size() / 2));
  }
  RETURN_IF_ERROR(response.status());
  google::protobuf::RepeatedPtrField<v1::Hit> all;
  all.Swap(response->mutable_hits());
  if (response->has_execution()) {
    latest_ = *std::move(response);
    places_.Add(latest_.execution());
    if (latest_.exceeded_gpu_memory()) fallback_ = latest_.execution().fallback_reason();
  }
  auto next = all.begin();
  for (int index = 0; const SearchQuery& question : questions) {
    std::vector<v1::Hit> hits;
    for (; question.status.ok() && next != all.end() && next->query() == index; ++next) {
      if (!IsExample(next->item()) && std::ssize(hits) < candidates)
        hits.push_back(std::move(*next));
    }
    index += question.status.ok() ? 1 : 0;
    if (options_.reranker && !hits.empty())
      RETURN_IF_ERROR(Annotate(Rerank(question.query.text(), hits), "--rerank"));
    Show(question, hits);
  }
  return absl::OkStatus();
}

// In a repository, an item's id has its place there instead of its path.
bool Searcher::IsExample(const v1::Item& item) const {
  if (!options_.example) return false;
  const std::string& id = options_.example->id();
  const ItemLabel label(item);
  const std::string path = RepairUtf8(label.whole_path);
  return item.id() == id || (label.in_repository && id.starts_with(path + "::") &&
                             item.id().ends_with(std::string_view(id).substr(path.rfind('/'))));
}

absl::Status Searcher::Rerank(const std::string& query, std::vector<v1::Hit>& hits) {
  v1::RerankRequest request;
  request.set_model(options_.reranker.value_or(""));
  request.set_query(std::string(Utf8Prefix(query, 64 << 10)));
  request.set_top_n(options_.blank.k());
  request.set_require_real_gpu(options_.blank.require_real_gpu());
  for (const v1::Hit& hit : hits) {
    const ItemLabel label(hit.item());
    const std::string heading =
        label.end_line > 0 ? RepairUtf8(Cat(label.relative_path, " ", label.name, "\n")) : "";
    request.add_documents(heading + hit.item().text());
  }
  ASSIGN_OR_RETURN(const v1::RerankResponse response, client_.Rerank(std::move(request)));
  std::vector<v1::Hit> ranked;
  for (const v1::RankedDocument& document : response.documents())
    ranked.emplace_back(std::move(hits.at(document.index()))).set_score(document.score());
  hits = std::move(ranked);
  places_.Add(reranking_.emplace(response.execution()));
  return absl::OkStatus();
}

void Searcher::Show(const SearchQuery& question, const std::vector<v1::Hit>& hits) {
  JsonObject line;
  line.AddRaw("id", question.id);
  hit_count_ += std::ssize(hits);
  if (!question.status.ok()) {
    failed_ = true;
    if (options_.json) PrintRaw(line.Add("error", ToStd(question.status.message())).Finish());
    PrintError(ToStd(question.status.message()));
  } else if (options_.json) {
    std::vector<std::string> all(hits.size());
    std::ranges::transform(hits, all.begin(), HitToJson);
    line.AddArray("hits", all)
        .Add("items", latest_.item_count())
        .Add("pending_vectors", latest_.pending_vector_count());
    if (reranking_) line.AddRaw("reranking", ToJson(*reranking_));
    PrintRaw(line.AddRaw("execution", ToJson(latest_.execution())).Finish());
  } else {
    if (options_.titled)
      Print(Cat("== ", question.id, ": ",
                Utf8Prefix(DedentedLines(question.query.text())[0], kSnippetBytes)));
    std::ranges::for_each(hits, PrintHit);
  }
}

ExitCode Searcher::Finish(const std::string& where, const std::string& remedy) const {
  if (latest_.has_execution() && latest_.item_count() == 0 && options_.warns_of_filter)
    PrintError("no item matches --path, --language and --filter");
  if (!options_.json) {
    Print(Cat(Count(hit_count_, "hit"), " in ", where, places_.Text(), "."));
    if (latest_.pending_vector_count() > 0) {
      Print(Cat(latest_.item_count() - latest_.pending_vector_count(), " of ",
                Count(latest_.item_count(), "item"), " have vectors; ", remedy, "."));
    }
    if (!fallback_.empty()) Print(Cat("It was searched from the host's memory: ", fallback_, "."));
  }
  return failed_ ? kFailed : kAllWell;
}

}  // namespace tercet::cli
