#include "engine/collections/duplicates/shingles.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/hash.h"
#include "engine/collections/duplicates/code_tokens.h"

namespace tercet {
namespace {

struct HashedToken {
  bool operator==(const HashedToken&) const = default;

  uint64_t hash;
  bool renameable;
};

std::vector<HashedToken> HashTokens(std::string_view text) {
  const std::vector<CodeToken> tokens = CodeTokens(text);
  const auto is = [&](size_t at, std::initializer_list<std::string_view> words) {
    return at < tokens.size() && std::ranges::count(words, tokens[at].text) > 0;
  };
  // Each name's first use decides whether it could be renamed.
  absl::flat_hash_map<std::string_view, bool> renameable_names;
  std::vector<HashedToken> hashed;
  for (size_t i = 0; i < tokens.size(); ++i) {
    HashedToken token = {Hash(tokens[i].kind == CodeToken::kString ? "\"" : tokens[i].text), false};
    if (tokens[i].kind == CodeToken::kName && is(i - 1, {"."})) {
      token.renameable = is(i - 2, {"self", "this"});
    } else if (tokens[i].kind == CodeToken::kName) {
      token.renameable =
          renameable_names
              .try_emplace(tokens[i].text, is(i - 1, {"def", "class", "fn", "function"}) ||
                                               !is(i + 1, {"(", "!"}) || is(i + 2, {"="}))
              .first->second;
    }
    hashed.push_back(token);
  }
  return hashed;
}

}  // namespace

std::vector<uint64_t> Shingles(std::string_view text) {
  const std::vector<HashedToken> hashed = HashTokens(text);
  std::vector<uint64_t> shingles;
  for (auto run = hashed.begin(); std::cmp_greater_equal(hashed.end() - run, kShingleTokens);
       ++run) {
    uint64_t parts[kShingleTokens];
    for (auto token = run; token != run + kShingleTokens; ++token)
      parts[token - run] = token->renameable ? std::find(run, token, *token) - run : token->hash;
    shingles.push_back(Hash({reinterpret_cast<const char*>(parts), sizeof(parts)}));
  }
  std::ranges::sort(shingles);
  shingles.erase(std::ranges::unique(shingles).begin(), shingles.end());
  return shingles;
}

}  // namespace tercet
