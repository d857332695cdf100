#include "engine/indexing/rust_tokens.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "base/utf8.h"

namespace tercet::indexing {
namespace {

// Each of these functions measures the thing that `rest` begins with.

size_t WordLength(std::string_view rest) {
  const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; };
  return std::ranges::find_if_not(rest, in_word) - rest.begin();
}

// 0 if it is no comment. Block comments nest.
size_t CommentLength(std::string_view rest) {
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (!rest.starts_with("/*")) return 0;
  size_t at = 2;
  for (size_t depth = 1; depth > 0 && at < rest.size();) {
    const std::string_view pair = rest.substr(at, 2);
    if (pair == "/*") ++depth;
    if (pair == "*/") --depth;
    at += pair == "/*" || pair == "*/" ? 2 : 1;
  }
  return at;
}

size_t QuotedLength(std::string_view rest) {
  size_t at = 1;
  while (at < rest.size() && rest[at] != rest[0]) at += rest[at] == '\\' ? 2 : 1;
  return std::min(at + 1, rest.size());
}

size_t CharOrLifetimeLength(std::string_view rest) {
  constexpr size_t kLongestChar = 24;
  if (rest.starts_with("'\\")) return QuotedLength(rest.substr(0, kLongestChar));
  size_t after = 1;
  if (rest.size() > 1) NextCodePoint(rest, after);
  return rest.substr(after).starts_with('\'') ? after + 1 : 1 + WordLength(rest.substr(1));
}

std::pair<RustToken::Kind, size_t> MeasureToken(std::string_view rest) {
  using enum RustToken::Kind;
  if (rest[0] == '"') return {kLiteral, QuotedLength(rest)};
  if (rest[0] == '\'') return {kLiteral, CharOrLifetimeLength(rest)};
  if (rest[0] == '(' || rest[0] == '[' || rest[0] == '{') return {kOpen, 1};
  const std::string_view word = rest.substr(0, WordLength(rest));
  if (word.empty()) return {kSymbol, rest.starts_with("->") ? 2 : 1};
  if (word != "r" && word != "br" && word != "cr") return {kWord, word.size()};
  constexpr size_t kMostHashes = 255;
  const size_t quote =
      rest.substr(0, word.size() + kMostHashes + 1).find_first_not_of('#', word.size());
  if (quote != std::string_view::npos && rest[quote] == '"') {
    const std::string closer = '"' + std::string(quote - word.size(), '#');
    const size_t close = rest.find(closer, quote + 1);
    return {kLiteral, close == std::string_view::npos ? rest.size() : close + closer.size()};
  }
  // A raw identifier, such as r#type.
  return {kWord, rest.starts_with("r#") ? 2 + WordLength(rest.substr(2)) : word.size()};
}

class RustLexer {
 public:
  explicit RustLexer(std::string_view text) : text_(text) {}

  std::vector<RustToken> Run() && {
    const bool has_shebang = text_.starts_with("#!/");
    for (size_t at = has_shebang ? text_.find('\n') : 0; at < text_.size();) {
      Checkpoint();
      const std::string_view rest = text_.substr(at);
      if (absl::ascii_isspace(rest[0])) {
        // A blank line parts a plain comment from what follows.
        if (rest[0] == '\n' && ++line_breaks_ > 1 && !has_docs_) comments_begin_.reset();
        ++at;
      } else if (const size_t length = CommentLength(rest); length > 0) {
        AddComment(at, length);
        at += length;
      } else {
        at = AddToken(at);
      }
    }
    while (!open_.empty()) CloseInnermost();
    return std::move(tokens_);
  }

 private:
  void AddComment(uint32_t begin, uint32_t length) {
    const std::string_view mark = text_.substr(begin, std::min(length, 4U));
    const bool is_docs = (mark.starts_with("///") && mark != "////") ||
                         (mark.starts_with("/**") && mark != "/**/" && mark != "/***");
    if (mark.substr(2).starts_with('!')) {  // It describes what it is in.
      comments_begin_.reset();
    } else if (!is_docs && follows_token_ && line_breaks_ == 0) {
      tokens_.back().comments_end = begin + length;
      return;
    } else if (!comments_begin_) {
      comments_begin_ = begin;
    }
    has_docs_ = has_docs_ || is_docs;
    follows_token_ = false;
    line_breaks_ = 0;
  }

  uint32_t AddToken(uint32_t begin) {
    const auto [kind, length] = MeasureToken(text_.substr(begin));
    const auto end = static_cast<uint32_t>(begin + length);
    const auto index = static_cast<uint32_t>(tokens_.size());
    const char first = text_[begin];
    // A brace also ends the other brackets that broken code has left open.
    while (first == '}' && !open_.empty() && Innermost() != '{') CloseInnermost();
    tokens_.push_back({kind, begin, end, comments_begin_.value_or(begin), end, index});
    if (kind == RustToken::kOpen) {
      open_.push_back(index);
    } else if (!open_.empty() && first == ")]}"[std::string_view("([{").find(Innermost())]) {
      CloseInnermost();
    }
    comments_begin_.reset();
    has_docs_ = false;
    follows_token_ = true;
    line_breaks_ = 0;
    return end;
  }

  char Innermost() const { return text_[tokens_[open_.back()].begin]; }

  void CloseInnermost() {
    tokens_[open_.back()].last = tokens_.size() - 1;
    open_.pop_back();
  }

  const std::string_view text_;
  std::vector<RustToken> tokens_;
  std::vector<uint32_t> open_;  // The brackets that are not closed yet.
  // These describe what has been read since the last token.
  std::optional<uint32_t> comments_begin_;
  bool has_docs_ = false;
  bool follows_token_ = false;
  int line_breaks_ = 0;  // Since the last token or comment.
};

}  // namespace

std::vector<RustToken> RustTokens(std::string_view text) { return RustLexer(text).Run(); }

}  // namespace tercet::indexing
