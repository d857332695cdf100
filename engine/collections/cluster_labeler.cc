#include "engine/collections/cluster_labeler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/collections/duplicates/code_tokens.h"

namespace tercet {

void ClusterLabeler::Add(size_t cluster, std::string_view text) {
  absl::flat_hash_set<std::string_view> names;
  for (const CodeToken& token : CodeTokens(text)) {
    if (token.kind == CodeToken::kName && token.text != "cls" && token.text.size() > 2 &&
        token.text.size() <= 60)
      names.insert(token.text);
  }
  for (Counts* counts : {&all_, &clusters_[cluster]}) {
    ++counts->texts;
    for (const std::string_view name : names) ++counts->texts_with[name];
  }
}

std::vector<std::string> ClusterLabeler::Of(size_t cluster, size_t most) const {
  const Counts& own = clusters_[cluster];
  std::vector<std::pair<double, std::string_view>> ranked;
  for (const auto& [name, count] : own.texts_with) {
    const double inside = count / own.texts;
    const double outside = (all_.texts_with.at(name) - count + 0.5) / (all_.texts - own.texts + 1);
    // A lone cluster has nothing to stand out from.
    const double lift = own.texts < all_.texts ? std::log(inside / outside) : 1;
    if (lift > 0) ranked.emplace_back(-inside * lift, name);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(most, ranked.size()); ++i) names.emplace_back(ranked[i].second);
  return names;
}

}  // namespace tercet
