#include "engine/collections/duplicates/shingles.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/hash.h"
#include "engine/collections/duplicates/code_tokens.h"

namespace tercet {
namespace {

struct Mark {
  bool operator==(const Mark&) const = default;

  uint64_t hash;
  bool renameable;
};

std::vector<Mark> Marks(std::string_view text) {
  const std::vector<CodeToken> tokens = CodeTokens(text);
  const auto is = [&](size_t at, std::initializer_list<std::string_view> words) {
    return at < tokens.size() && std::ranges::count(words, tokens[at].text) > 0;
  };
  absl::flat_hash_map<std::string_view, bool> own;  // As each name's first use shows.
  std::vector<Mark> marks;
  for (size_t i = 0; i < tokens.size(); ++i) {
    Mark mark = {Hash(tokens[i].kind == CodeToken::kString ? "\"" : tokens[i].text), false};
    if (tokens[i].kind == CodeToken::kName && is(i - 1, {"."})) {
      mark.renameable = is(i - 2, {"self", "this"});
    } else if (tokens[i].kind == CodeToken::kName) {
      mark.renameable =
          own.try_emplace(tokens[i].text, is(i - 1, {"def", "class", "fn", "function"}) ||
                                              !is(i + 1, {"(", "!"}) || is(i + 2, {"="}))
              .first->second;
    }
    marks.push_back(mark);
  }
  return marks;
}

}  // namespace

std::vector<uint64_t> Shingles(std::string_view text) {
  const std::vector<Mark> marks = Marks(text);
  std::vector<uint64_t> shingles;
  for (auto run = marks.begin(); std::cmp_greater_equal(marks.end() - run, kShingleTokens); ++run) {
    uint64_t parts[kShingleTokens];
    for (auto mark = run; mark != run + kShingleTokens; ++mark)
      parts[mark - run] = mark->renameable ? std::find(run, mark, *mark) - run : mark->hash;
    shingles.push_back(Hash({reinterpret_cast<const char*>(parts), sizeof(parts)}));
  }
  std::ranges::sort(shingles);
  shingles.erase(std::ranges::unique(shingles).begin(), shingles.end());
  return shingles;
}

}  // namespace tercet
