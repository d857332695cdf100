#include "engine/collections/duplicates/blocks.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/checkpoint.h"
#include "base/hash.h"
#include "engine/collections/duplicates/shingles.h"

namespace tercet {
namespace {

// A window has at least this many different lines of code, and at most this many in all.
constexpr size_t kMinWindowLines = 4;
constexpr size_t kMaxWindowLines = 100;

struct CodeLine {
  uint32_t number;
  size_t begin;  // These two are indexes of tokens.
  size_t end;
  uint64_t shape;  // Its hash without its variables and its literals.
};

uint64_t HashOfWords(std::span<const uint64_t> words) {
  return Hash({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

std::vector<CodeLine> CodeLines(std::string_view text, const std::vector<CodeToken>& tokens,
                                const std::vector<HashedToken>& hashed) {
  std::vector<CodeLine> lines;
  const char* counted = text.data();
  uint32_t number = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    Checkpoint();
    if (tokens[i].begins_line) {
      const char* start = tokens[i].text.data();
      number += std::count(std::exchange(counted, start), start, '\n');
      lines.push_back({number, i, i, 0});
    }
    const bool varies = hashed[i].renameable || tokens[i].kind == CodeToken::kNumber;
    const uint64_t parts[] = {lines.back().shape, varies ? 0 : hashed[i].hash};
    lines.back().shape = HashOfWords(parts);
    lines.back().end = i + 1;
  }
  return lines;
}

// How many of `lines` the window from their first takes, or 0 if there is none.
size_t WindowLines(std::span<const CodeLine> lines, size_t min_tokens) {
  size_t different = 0;
  size_t tokens = 0;
  for (size_t i = 0; i < std::min(lines.size(), kMaxWindowLines); ++i) {
    Checkpoint(static_cast<int64_t>(i));
    if (std::ranges::count(lines.first(i), lines[i].shape, &CodeLine::shape) > 0) continue;
    tokens += lines[i].end - lines[i].begin;
    if (++different >= kMinWindowLines && tokens >= min_tokens) return i + 1;
  }
  return 0;
}

}  // namespace

std::vector<Window> Windows(std::string_view text, size_t min_tokens) {
  const std::vector<CodeToken> tokens = CodeTokens(text);
  const std::vector<HashedToken> hashed = HashTokens(tokens);
  const std::vector<CodeLine> lines = CodeLines(text, tokens, hashed);
  // For a variable, how many tokens back it was last used.
  std::vector<size_t> distances(tokens.size(), SIZE_MAX);
  absl::flat_hash_map<uint64_t, size_t> last_uses;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!hashed[i].renameable) continue;
    const auto [use, is_first] = last_uses.try_emplace(hashed[i].hash, i);
    if (!is_first) distances[i] = i - std::exchange(use->second, i);
  }
  std::vector<Window> windows;
  std::vector<uint64_t> words;
  for (size_t first = 0; first < lines.size(); ++first) {
    const size_t count = WindowLines(std::span(lines).subspan(first), min_tokens);
    if (count == 0) continue;
    const CodeLine& last = lines[first + count - 1];
    words.clear();
    for (size_t i = lines[first].begin; i < last.end; ++i) {
      const size_t distance = distances[i] <= words.size() ? distances[i] : 0;
      words.push_back(hashed[i].renameable ? distance : hashed[i].hash);
    }
    Checkpoint(std::ssize(words));
    windows.push_back({HashOfWords(words), lines[first].number, last.number});
  }
  return windows;
}

std::vector<std::vector<Block>> CopiedBlocks(const std::vector<std::vector<Window>>& windows) {
  struct WindowPlace {
    uint32_t item;
    uint32_t index;
  };
  absl::flat_hash_map<uint64_t, WindowPlace> firsts;
  std::map<Block, std::vector<Block>> copies;
  for (uint32_t item = 0; item < windows.size(); ++item) {
    const std::vector<Window>& own = windows[item];
    for (size_t at = 0; at < own.size();) {
      Checkpoint();
      const auto first = firsts.find(own[at].hash);
      if (first == firsts.end()) {
        ++at;
        continue;
      }
      // The block goes on for as long as both items' windows are equal.
      const auto theirs = std::span(windows[first->second.item]).subspan(first->second.index);
      const auto ends = std::ranges::mismatch(std::span(own).subspan(at), theirs, {}, &Window::hash,
                                              &Window::hash);
      const Block copy = {item, own[at].first_line, std::prev(ends.in1)->last_line};
      copies[{first->second.item, theirs[0].first_line, std::prev(ends.in2)->last_line}].push_back(
          copy);
      while (at < own.size() && own[at].first_line <= copy.last_line) ++at;
    }
    for (uint32_t at = 0; at < own.size(); ++at)
      firsts.try_emplace(own[at].hash, WindowPlace{item, at});
    Checkpoint(std::ssize(own));
  }
  std::vector<std::vector<Block>> groups;
  for (auto& [original, group] : copies) {
    group.insert(group.begin(), original);
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace tercet
