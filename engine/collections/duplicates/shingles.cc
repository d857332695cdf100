#include "engine/collections/duplicates/shingles.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/hash.h"

namespace tercet {

std::vector<HashedToken> HashTokens(const std::vector<CodeToken>& tokens) {
  const auto is = [&](size_t at, std::initializer_list<std::string_view> words) {
    return at < tokens.size() && std::ranges::count(words, tokens[at].text) > 0;
  };
  // Without its fields' names, one data type looks like any other. The same goes for the names that
  // a line imports, and that a constructor only stores.
  bool has_function = false;
  bool declares_type = false;
  bool is_constructor = false;
  for (size_t i = 0; i < tokens.size() && !has_function; ++i) {
    has_function = is(i, {"def", "fn", "function"});
    declares_type = declares_type || is(i, {"class", "enum", "struct"});
    is_constructor = has_function && is(i + 1, {"__init__"});
  }
  bool in_import = false;
  // Each name's first use decides whether it could be renamed.
  absl::flat_hash_map<std::string_view, bool> renameable_names;
  std::vector<HashedToken> hashed;
  for (size_t i = 0; i < tokens.size(); ++i) {
    HashedToken token = {Hash(tokens[i].kind == CodeToken::kString ? "\"" : tokens[i].text), false};
    if (tokens[i].begins_line) in_import = is(i, {"from", "import", "use"});
    const bool is_field =
        !has_function && (declares_type ? !is(i - 1, {"class", "enum", "struct"})
                                        : tokens[i].begins_line && is(i + 1, {":"}));
    if (in_import || is_field) {
      token.renameable = false;
    } else if (tokens[i].kind == CodeToken::kName && is(i - 1, {"."})) {
      const bool is_stored = is_constructor && is(i + 1, {"="}) && is(i + 2, {tokens[i].text});
      token.renameable = is(i - 2, {"self", "this"}) && !is_stored && !is(i + 1, {"("});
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

std::vector<uint64_t> Shingles(std::string_view text) {
  const std::vector<HashedToken> hashed = HashTokens(CodeTokens(text));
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
