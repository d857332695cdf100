#include "engine/collections/search/keywords.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/collections/search/words.h"

namespace tercet {
namespace {

// BM25's k1 is low, since code repeats a name for reasons that have nothing to do with its topic.
// Its b is 1.
constexpr double kSaturation = 0.6;
constexpr float kAbbreviationWeight = 0.5F;
constexpr double kKeywordShare = 0.15;  // BM25's share of the fused score.

struct Match {
  uint32_t row;
  float count;
};

// The rows that have `word` or an abbreviation of it. `counts` is scratch: a zero for each row,
// before and after.
std::vector<Match> FindMatches(const QueryWord& word, const SegmentView& part,
                               std::vector<float>& counts) {
  const WordIndex& index = part.segment->words();
  std::vector<Match> matches;
  const auto add = [&](uint64_t form, float weight) {
    for (const auto [row, count] : index.Find(form)) {
      if (!part.Has(row)) continue;
      if (counts[row] == 0) matches.push_back({row, 0});
      counts[row] += weight * static_cast<float>(count);
    }
  };
  add(word.whole, 1);
  for (const uint64_t form : word.abbreviations) add(form, kAbbreviationWeight);
  for (Match& match : matches) match.count = std::exchange(counts[match.row], 0);
  return matches;
}

}  // namespace

KeywordRanker::KeywordRanker(const Snapshot& all, const Snapshot& filtered)
    : all_(all), filtered_(filtered) {
  uint64_t total = 0;
  for (const SegmentView& part : all.parts) {
    const WordIndex& index = part.segment->words();
    for (size_t row = 0; row < part.segment->size(); ++row)
      total += part.Has(row) ? index.length(row) : 0;
  }
  if (total > 0) mean_length_ = static_cast<double>(total) / static_cast<double>(all.info.items);
}

KeywordRanker::Scores KeywordRanker::Score(std::string_view query) const {
  Scores scores;
  for (const SegmentView& part : all_.parts) scores.by_part.emplace_back(part.segment->size());
  std::vector<float> counts(UINT16_MAX + 1);
  for (const QueryWord& word : QueryWords(query)) {
    std::vector<std::vector<Match>> found;
    double matches = 0;
    for (const SegmentView& part : all_.parts)
      matches += static_cast<double>(found.emplace_back(FindMatches(word, part, counts)).size());
    if (matches == 0) continue;
    const double rarity =
        std::log(1 + (static_cast<double>(all_.info.items) - matches + 0.5) / (matches + 0.5));
    scores.ideal += rarity;
    for (size_t p = 0; p < filtered_.parts.size(); ++p) {
      const WordIndex& index = filtered_.parts[p].segment->words();
      for (const auto [row, count] : found[p]) {
        if (!filtered_.parts[p].Has(row)) continue;
        const double damping = kSaturation * index.length(row) / mean_length_;
        scores.by_part[p][row] +=
            static_cast<float>(rarity * count * (kSaturation + 1) / (count + damping));
      }
    }
  }
  return scores;
}

std::vector<Hit> KeywordRanker::Rank(std::string_view query, size_t k) const {
  const Scores scores = Score(query);
  std::vector<Hit> best;
  for (size_t p = 0; p < filtered_.parts.size(); ++p) {
    for (uint32_t row = 0; row < scores.by_part[p].size(); ++row) {
      const float score = scores.by_part[p][row];
      if (score > 0) KeepBest({{filtered_.parts[p].segment.get(), row}, score, 0, score}, k, best);
    }
  }
  std::sort_heap(best.begin(), best.end());
  return best;
}

std::vector<Hit> KeywordRanker::Fuse(std::string_view query, const Selection& cosines,
                                     const std::vector<Hit>& nearest, size_t k,
                                     size_t max_others) const {
  Scores scores = Score(query);
  const double weight = scores.ideal > 0 ? kKeywordShare / scores.ideal : 0;
  const auto fused = [&](ItemRef item, float cosine, float keywords) {
    return Hit{item, static_cast<float>((1.0 - kKeywordShare) * cosine + weight * keywords), cosine,
               keywords};
  };
  std::vector<Hit> best;
  for (const Hit& hit : nearest) {
    const auto part = std::ranges::find(filtered_.parts, hit.item.segment,
                                        [](const SegmentView& one) { return one.segment.get(); });
    KeepBest(fused(hit.item, hit.cosine,
                   std::exchange(scores.by_part[part - filtered_.parts.begin()][hit.item.row], 0)),
             k, best);
  }
  // No other item has a higher cosine than the last of `nearest`, which bounds its score.
  std::vector<Hit> others;
  for (size_t p = 0; p < filtered_.parts.size() && best.size() == k; ++p) {
    for (uint32_t row = 0; row < scores.by_part[p].size(); ++row) {
      if (scores.by_part[p][row] == 0) continue;
      const Hit bound = fused({filtered_.parts[p].segment.get(), row}, nearest.back().cosine,
                              scores.by_part[p][row]);
      if (bound.score >= best.front().score) others.push_back(bound);
    }
  }
  if (others.size() > max_others) {
    std::nth_element(others.begin(), others.begin() + static_cast<ptrdiff_t>(max_others),
                     others.end());
    others.resize(max_others);
  }
  std::ranges::sort(others, std::greater(), &Hit::score);
  for (const Hit& other : others) {
    if (other.score < best.front().score) break;
    KeepBest(fused(other.item, cosines.CosineWith(other.item), other.keywords), k, best);
  }
  std::sort_heap(best.begin(), best.end());
  return best;
}

}  // namespace tercet
