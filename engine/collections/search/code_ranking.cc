#include "engine/collections/search/code_ranking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "engine/collections/code_label.h"
#include "engine/collections/search/namesakes.h"
#include "engine/collections/search/words.h"

namespace tercet {
namespace {

// BlendedScore gives up to 1. These add to that.
constexpr float kDefinitionBonus = 2;
constexpr float kNameBonus = 0.25F;
constexpr float kFileNameBonus = 0.4F;
constexpr float kFolderNameBonus = 0.15F;
constexpr float kFileHitsBonus = 0.3F;
constexpr float kHighestScore =
    1 + 1.5F * kDefinitionBonus + kNameBonus + kFileNameBonus + kFolderNameBonus + kFileHitsBonus;
// And these multiply it.
constexpr float kSideFileShare = 0.5F;
constexpr float kRepeatShare = 0.6F;  // For each better hit in the same file.

bool IsIdentifier(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == ':' ||
           static_cast<unsigned char>(c) >= 0x80;
  });
}

// Whether the symbol's parts are among those of the chunk's path and name, in order. Some may be
// left out, as they are where a package exports a name again.
bool HasQualifiers(const CodeLabel& label, std::string_view symbol) {
  const std::string whole = Cat(label.path, "/", label.name);
  const std::vector<absl::string_view> parts = absl::StrSplit(whole, absl::ByAnyChar("/.:"));
  auto next = parts.begin();
  for (const absl::string_view wanted :
       absl::StrSplit(ToAbsl(symbol), absl::ByAnyChar(".:"), absl::SkipEmpty())) {
    if (wanted == "crate") continue;
    next = std::find(next, parts.end(), wanted);
    if (next == parts.end()) return false;
    ++next;
  }
  return true;
}

// The query, less any keyword that declares a name.
std::string_view SymbolOf(std::string_view query) {
  absl::string_view symbol = absl::StripAsciiWhitespace(ToAbsl(query));
  for (const char* keyword : {"class ", "def ", "enum ", "fn ", "struct ", "trait "})
    absl::ConsumePrefix(&symbol, keyword);
  return ToStd(absl::StripSuffix(symbol, "()"));
}

// Whether the chunk is where `symbol` is defined or, between definitions, assigned.
bool Defines(const CodeLabel& label, ItemRef item, std::string_view symbol) {
  const std::string_view text = item.segment->text(item.row);
  if (label.name.empty()) {
    return std::ranges::any_of(std::array{" =", ":"}, [&](const char* after) {
      const std::string start = Cat(symbol, after);
      return text.starts_with(start) || text.find("\n" + start) != std::string_view::npos;
    });
  }
  const std::string_view own = UnqualifiedName(symbol);
  if (label.is_later_part || label.kind == "impl" || UnqualifiedName(label.name) != own)
    return false;
  // The rest of a class, between its methods, has the class's name too.
  const bool has_members = label.kind == "class" || label.kind == "trait" || label.kind == "module";
  return HasQualifiers(label, symbol) &&
         (!has_members || text.find(Cat(" ", own)) != std::string_view::npos);
}

class CodeQuery {
 public:
  explicit CodeQuery(std::string_view text) : words_(QueryWords(text)) {}

  // The share of `text`'s words that the query has, whole or by their start.
  float Coverage(std::string_view text) {
    const std::vector<uint64_t>& all = reader_.Read(text);
    const auto found = std::ranges::count_if(all, [&](uint64_t word) { return Has(word); });
    return all.empty() ? 0 : static_cast<float>(found) / static_cast<float>(all.size());
  }

  // Tests, examples and stubs mention what a query is about, but seldom are what it is after.
  bool IsSideFile(std::string_view path) {
    const std::string_view file = path.substr(path.rfind('/') + 1);
    const bool is_test = file.starts_with("test_") || file.ends_with("_test.py") ||
                         file == "conftest.py" || file == "tests.py" || file == "tests.rs" ||
                         file == "test.rs";
    if ((is_test && !Mentions("test")) || (file.ends_with(".pyi") && !Mentions("stub")))
      return true;
    for (const absl::string_view folder :
         absl::StrSplit(ToAbsl(path.substr(0, path.size() - file.size())), '/')) {
      for (const char* kind : {"test", "example", "doc", "benchmark", "bench"}) {
        if ((folder == kind || folder == Cat(kind, "s") || folder == Cat(kind, "es")) &&
            !Mentions(kind))
          return true;
      }
    }
    return false;
  }

  bool Mentions(const char* word) { return Has(reader_.Read(word)[0]); }

 private:
  bool Has(uint64_t word) const {
    Checkpoint(std::ssize(words_));
    return std::ranges::any_of(words_, [&](const QueryWord& one) {
      return one.whole == word || std::ranges::count(one.abbreviations, word) > 0;
    });
  }

  WordReader reader_;
  const std::vector<QueryWord> words_;
};

// The length of the folders that all the paths start with.
size_t SharedFolders(const std::vector<CodeLabel>& labels) {
  std::string_view shared = labels[0].path;
  for (const CodeLabel& label : labels)
    shared = shared.substr(0, std::ranges::mismatch(shared, label.path).in1 - shared.begin());
  return shared.rfind('/') + 1;
}

}  // namespace

std::string WithoutSmallWords(std::string_view query) {
  constexpr std::string_view kSmallWords[] = {
      "a",   "an",   "and", "are", "as",   "at",   "be",    "by",    "do",  "does",
      "for", "from", "how", "in",  "into", "is",   "it",    "its",   "of",  "on",
      "or",  "that", "the", "to",  "what", "when", "where", "which", "with"};
  std::vector<absl::string_view> words = absl::StrSplit(ToAbsl(query), ' ', absl::SkipEmpty());
  std::erase_if(words, [&](absl::string_view word) {
    return std::ranges::count(kSmallWords, absl::AsciiStrToLower(word)) > 0;
  });
  return words.empty() ? std::string(query) : absl::StrJoin(words, " ");
}

std::vector<Hit> RankAsCode(std::string_view query, const Snapshot& items, const Selection* cosines,
                            std::vector<Hit> hits) {
  const std::string_view symbol = SymbolOf(query);
  const bool is_symbol = IsIdentifier(symbol);
  const auto defines_symbol = [&](const CodeLabel& label, ItemRef item) {
    return Defines(label, item, symbol);
  };
  if (is_symbol) AddNamesakes(symbol, items, cosines, defines_symbol, hits);
  std::vector<CodeLabel> labels;
  float best_cosine = 1e-6F;
  float best_keywords = 1e-6F;
  for (const Hit& hit : hits) {
    labels.emplace_back(hit.item.segment->fields(hit.item.row));
    best_cosine = std::max(best_cosine, hit.cosine);
    best_keywords = std::max(best_keywords, hit.keywords);
  }
  if (std::ranges::all_of(labels, &std::string_view::empty, &CodeLabel::path)) return hits;

  struct File {
    float evidence = 0;  // From all of its hits.
    float bonus = 0;
    float share = 1;
  };
  absl::flat_hash_map<std::string_view, File> files;
  const auto file_of = [&](size_t i) -> File& {
    return files[labels[i].path.empty() ? hits[i].item.id() : labels[i].path];
  };
  CodeQuery asked(WithoutSmallWords(query));
  const size_t shared = SharedFolders(labels);
  float most_evidence = 1e-6F;
  for (size_t i = 0; i < hits.size(); ++i) {
    Hit& hit = hits[i];
    const std::string_view path = labels[i].path.substr(shared);
    const std::string_view name = labels[i].name;
    hit.score = BlendedScore(hit, cosines != nullptr, best_cosine, best_keywords);
    File& file = file_of(i);
    if (file.evidence == 0) {
      std::string_view stem = path.substr(0, path.rfind('.'));
      if (stem.ends_with("/__init__") || stem.ends_with("/mod"))
        stem = stem.substr(0, stem.rfind('/'));
      const size_t slash = stem.rfind('/');
      const std::string_view folder = stem.substr(0, slash == std::string_view::npos ? 0 : slash);
      file.bonus = kFileNameBonus * asked.Coverage(stem.substr(slash + 1)) +
                   kFolderNameBonus * asked.Coverage(folder.substr(folder.rfind('/') + 1));
      file.share = asked.IsSideFile(path) ? kSideFileShare : 1;
    }
    // The power leaves little of a long file's many weak hits.
    file.evidence += std::pow(hit.score, 4.0F) * file.share;
    most_evidence = std::max(most_evidence, file.evidence);
    hit.score += kNameBonus * asked.Coverage(UnqualifiedName(name));
  }
  std::vector<std::pair<Hit, size_t>> ranked;
  std::vector<bool> defines(hits.size());
  for (size_t i = 0; i < hits.size(); ++i) {
    const File& file = file_of(i);
    const bool is_aside = (labels[i].name.empty() && labels[i].path.ends_with("__init__.py")) ||
                          labels[i].kind == "impl" ||
                          (labels[i].is_unit_test() && !asked.Mentions("test"));
    const float share = is_aside ? kSideFileShare : file.share;
    defines[i] = is_symbol && Defines(labels[i], hits[i].item, symbol);
    Hit hit = hits[i];
    hit.score = (hit.score + file.bonus + kFileHitsBonus * file.evidence / most_evidence) * share;
    // A name at the top of its module goes before a method of that name.
    if (defines[i])
      hit.score += kDefinitionBonus * share * (labels[i].name.size() > symbol.size() ? 1.0F : 1.5F);
    ranked.emplace_back(hit, i);
  }
  std::ranges::sort(ranked, [](const auto& a, const auto& b) { return a.first < b.first; });
  for (auto& [path, file] : files) file.share = 1;
  for (auto& [hit, i] : ranked) {
    File& file = file_of(i);
    hit.score *= (defines[i] ? 1 : file.share) / kHighestScore;
    file.share *= kRepeatShare;
  }
  std::ranges::transform(ranked, hits.begin(), [](const auto& one) { return one.first; });
  std::sort(hits.begin(), hits.end());
  return hits;
}

}  // namespace tercet
