// Ranks the definitions that may be another's port. docs/search.md shows its use.

#include <algorithm>
#include <utility>

#include "base/checkpoint.h"
#include "engine/collections/code_label.h"
#include "engine/collections/search/code_ranking.h"
#include "engine/collections/search/namesakes.h"
#include "engine/collections/search/words.h"

namespace tercet {
namespace {

// The cosine and BM25 give up to 1 between them. These add to that.
constexpr float kOwnNameWeight = 0.6F;
constexpr float kSameNameBonus = 0.2F;
constexpr float kOwnerNameWeight = 0.3F;
// This multiplies the score of a unit test, and of what is no definition's start.
constexpr float kAsideShare = 0.6F;

// What Rust calls one of Python's special methods, where that is not the same word.
std::string_view RustNameOf(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"__init__", "new"},      {"__str__", "fmt"},        {"__repr__", "fmt"},
      {"__getitem__", "index"}, {"__lt__", "partial_cmp"}, {"__truediv__", "div"}};
  const auto* found = std::ranges::find(kNames, name, [](const auto& pair) { return pair.first; });
  return found != std::end(kNames) ? found->second : name;
}

// A definition's own name, and that of its class, as sets of words.
struct NameWords {
  NameWords(std::string_view qualified, WordReader& reader) {
    const std::string_view name = UnqualifiedName(qualified);
    qualified.remove_suffix(name.size());
    own = SetOf(RustNameOf(name), reader);
    owner =
        SetOf(UnqualifiedName(qualified.substr(0, qualified.find_last_not_of(".:") + 1)), reader);
  }

  static std::vector<uint64_t> SetOf(std::string_view name, WordReader& reader) {
    std::vector<uint64_t> words = reader.Read(name);
    std::ranges::sort(words);
    words.erase(std::ranges::unique(words).begin(), words.end());
    return words;
  }

  std::vector<uint64_t> own;
  std::vector<uint64_t> owner;
};

// The Dice coefficient. Two empty names are equal.
float NameSimilarity(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  if (a.empty() && b.empty()) return 1;
  const auto shared =
      std::ranges::count_if(a, [&](uint64_t word) { return std::ranges::binary_search(b, word); });
  return static_cast<float>(2 * shared) / static_cast<float>(a.size() + b.size());
}

}  // namespace

std::vector<Hit> RankAsCounterparts(std::string_view name, const Snapshot& items,
                                    const Selection* cosines, std::vector<Hit> hits) {
  WordReader reader;
  const NameWords wanted(name, reader);
  const auto has_the_name = [&](const CodeLabel& label, ItemRef /*item*/) {
    return NameWords(label.name, reader).own == wanted.own;
  };
  AddNamesakes(RustNameOf(UnqualifiedName(name)), items, cosines, has_the_name, hits);
  const auto label_of = [](const Hit& hit) {
    return CodeLabel(hit.item.segment->fields(hit.item.row));
  };
  if (std::ranges::all_of(hits, [&](const Hit& hit) { return label_of(hit).path.empty(); }))
    return hits;
  const float best_keywords = std::max(1e-6F, std::ranges::max(hits, {}, &Hit::keywords).keywords);
  for (Hit& hit : hits) {
    const CodeLabel label = label_of(hit);
    Checkpoint(std::ssize(label.name));
    hit.score = BlendedScore(hit, cosines != nullptr, /*best_cosine=*/1, best_keywords);
    if (!wanted.own.empty()) {
      const NameWords found(label.name, reader);
      const std::string_view impl =
          FindField(hit.item.segment->fields(hit.item.row), "impl").value_or(MetadataField()).text;
      const bool is_other_format =
          name.ends_with("__str__")
              ? impl.find("Debug") != std::string_view::npos
              : name.ends_with("__repr__") && impl.find("Display") != std::string_view::npos;
      if (found.own == wanted.own && !is_other_format) hit.score += kSameNameBonus;
      hit.score += kOwnNameWeight * NameSimilarity(wanted.own, found.own) +
                   kOwnerNameWeight * NameSimilarity(wanted.owner, found.owner);
      if (label.is_later_part || label.is_unit_test() || label.kind == "impl" ||
          label.kind == "module")
        hit.score *= kAsideShare;
    }
    hit.score /= 1 + kOwnNameWeight + kSameNameBonus + kOwnerNameWeight;
  }
  std::sort(hits.begin(), hits.end());
  return hits;
}

}  // namespace tercet
