#include "client/lib/sources/counterparts.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/path_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/lib/files/source_file.h"

namespace tercet::sources {
namespace {

// A namesake scores about 0.8, and an unrelated item of the same class about 0.4.
constexpr float kMinCounterpartScore = 0.52F;
constexpr size_t kMaxExampleBytes = 2000;

v1::Query ExampleOf(const v1::PlannedDefinition& definition, std::string_view module,
                    std::span<const absl::string_view> lines) {
  std::string text;
  for (int line = definition.line();
       line <= std::min<int64_t>(definition.end_line(), std::ssize(lines)) &&
       text.size() < kMaxExampleBytes;
       ++line)
    text += Cat(lines[line - 1], "\n");
  v1::Query query;
  query.set_name(std::string(Utf8Prefix(definition.name().substr(module.size() + 1), 1000)));
  query.set_text(text.empty() ? query.name() : RepairUtf8(Utf8Prefix(text, kMaxExampleBytes)));
  return query;
}

}  // namespace

absl::StatusOr<Counterparts> FindCounterparts(Client& client,
                                              const v1::AnalyzePackageResponse& package,
                                              const std::string& collection) {
  const auto& definitions = package.plan().definitions();
  std::map<int, std::vector<int>> by_module;
  for (int i = 0; i < definitions.size(); ++i) {
    if (definitions[i].kind() != v1::PLANNED_KIND_MODULE)
      by_module[definitions[i].module()].push_back(i);
  }
  Counterparts found;
  for (const auto& [index, members] : by_module) {
    const v1::LinkedModule& module = package.modules(index);
    ASSIGN_OR_RETURN(const std::string source,
                     files::ReadSource(
                         UnescapePath(module.path().empty() ? module.stub_path() : module.path())));
    const std::vector<absl::string_view> lines = absl::StrSplit(source, '\n');
    v1::SearchRequest request;
    request.set_collection(collection);
    request.set_filter(R"({"language": "rust"})");
    request.set_mode(v1::SEARCH_MODE_CODE);
    request.set_as_documents(true);
    request.set_k(1);
    request.set_min_score(kMinCounterpartScore);
    for (const int member : members)
      *request.add_queries() = ExampleOf(definitions[member], module.name(), lines);
    ASSIGN_OR_RETURN(v1::SearchResponse response, client.Search(std::move(request)));
    if (response.item_count() == 0) return Invalid("--rust: found no Rust there");
    for (v1::Hit& hit : *response.mutable_hits()) found[members.at(hit.query())] = std::move(hit);
  }
  // An item is the port of one definition at most.
  std::map<std::string, float> best_scores;
  for (const auto& [index, hit] : found) {
    float& best = best_scores[hit.item().id()];
    best = std::max(best, hit.score());
  }
  std::erase_if(found, [&](const auto& one) {
    return one.second.score() < best_scores[one.second.item().id()];
  });
  return found;
}

}  // namespace tercet::sources
