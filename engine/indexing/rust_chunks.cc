#include "engine/indexing/rust_chunks.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/indexing/rust_tokens.h"

namespace tercet::indexing {
namespace {

constexpr int kMaxNesting = 64;  // Anything deeper is cut by lines.
constexpr size_t kMaxNameBytes = 1000;

struct ItemKeyword {
  std::string_view word;
  std::string_view kind;
};
constexpr ItemKeyword kItemKeywords[] = {
    {"fn", "function"}, {"struct", "struct"}, {"enum", "enum"},         {"union", "union"},
    {"trait", "trait"}, {"impl", "impl"},     {"mod", "module"},        {"type", "type"},
    {"const", "const"}, {"static", "static"}, {"macro_rules", "macro"}, {"macro", "macro"}};

class RustChunker {
 public:
  explicit RustChunker(std::string_view text)
      : text_(text), tokens_(RustTokens(text)), cutter_(text) {}

  std::vector<SourceChunk> Run() && {
    const SourceChunk file = {.kind = "module", .is_filler = true};
    AddItems(0, tokens_.size(), file, 0);
    cutter_.CutTo(text_.size(), file);
    return cutter_.Take();
  }

 private:
  std::string_view At(size_t index) const {
    if (index >= tokens_.size()) return "";
    return text_.substr(tokens_[index].begin, tokens_[index].end - tokens_[index].begin);
  }
  bool Is(size_t index, std::initializer_list<std::string_view> words) const {
    return std::ranges::count(words, At(index)) > 0;
  }
  bool Is(size_t index, RustToken::Kind kind) const {
    return index < tokens_.size() && tokens_[index].kind == kind;
  }
  // The token after this one, or after all that it encloses.
  size_t Next(size_t index) const {
    Checkpoint();
    return tokens_[index].last + 1;
  }
  int AngleChange(size_t index) const { return At(index) == "<" ? 1 : (At(index) == ">" ? -1 : 0); }

  // Passes over attributes, visibility and qualifiers.
  size_t FindKeyword(size_t at) const {
    while (At(at) == "#" && At(at + 1) == "[") at = Next(at + 1);
    if (At(at) == "pub") at = At(at + 1) == "(" ? Next(at + 1) : at + 1;
    while (Is(at, {"async", "auto", "default", "extern", "safe", "unsafe"}) ||
           (At(at) == "const" && Is(at + 1, {"async", "extern", "fn", "unsafe"})) ||
           (At(at - 1) == "extern" && Is(at, RustToken::kLiteral)))
      ++at;
    return at;
  }

  // The semicolon or the opening brace that ends an item, or else `end`.
  size_t FindEnding(size_t keyword, size_t end) const {
    if (At(keyword) == "#" && At(keyword + 1) == "!" && At(keyword + 2) == "[")
      return std::min(keyword + 2, end);
    const bool has_no_body = Is(keyword, {"const", "static", "type", "use"});
    size_t at = keyword;
    // A brace among generic arguments holds a constant.
    for (int angles = 0; at < end; at = Next(at)) {
      angles += AngleChange(at);
      const bool is_argument = angles > 0 && Is(at - 1, {"<", ",", "="});
      if (At(at) == ";" || (At(at) == "{" && !has_no_body && !is_argument)) break;
    }
    return std::min(at, end);
  }

  // Empty if the keyword declares nothing.
  std::string_view NameAfter(size_t keyword) const {
    const size_t at =
        keyword + (Is(keyword + 1, {"mut", "ref"}) || At(keyword) == "macro_rules" ? 2 : 1);
    return Is(at, RustToken::kWord) ? At(at).substr(At(at).starts_with("r#") ? 2 : 0) : "";
  }

  // The type that an `impl` is for, without its path and its arguments.
  std::string_view ImplementedType(size_t keyword, size_t body) const {
    std::string_view type = "impl";
    int angles = 0;
    for (size_t at = keyword + 1; at < body && At(at) != "where"; at = Next(at)) {
      angles += AngleChange(at);
      if (angles > 0) continue;
      if (At(at) == "+" && type != "impl") break;
      if (At(at) == "for") type = "impl";
      if (Is(at, RustToken::kWord) && !Is(at, {"const", "dyn", "for", "mut"})) type = At(at);
    }
    return type;
  }

  std::string ImplHeader(size_t keyword, size_t body) const {
    const size_t begin = tokens_[keyword].begin;
    std::string header(Utf8Prefix(text_.substr(begin, tokens_[body - 1].end - begin), 200));
    absl::RemoveExtraAsciiWhitespace(&header);
    return header;
  }

  // The chunk for an item inside `scope`. Its name is empty if it is only more of the scope's text.
  SourceChunk Describe(size_t keyword, size_t ending, const SourceChunk& scope) const {
    const auto* found = std::ranges::find(kItemKeywords, At(keyword), &ItemKeyword::word);
    if (keyword >= ending || found == std::end(kItemKeywords)) return {};
    SourceChunk item = {.kind = found->kind, .impl = scope.impl};
    const bool is_member = scope.kind != "module";
    if (item.kind == "function" && is_member) item.kind = "method";
    if (item.kind == "impl") item.impl = ImplHeader(keyword, ending);
    const std::string_view name =
        item.kind == "impl" ? ImplementedType(keyword, ending) : NameAfter(keyword);
    if (name.empty() || (item.kind == "module" && At(ending) != "{") ||
        (item.kind == "type" && is_member))
      return {};
    item.name = Utf8Prefix(Cat(scope.name, scope.name.empty() ? "" : "::", name), kMaxNameBytes);
    return item;
  }

  // `scope` is the chunk for the text between the items.
  void AddItems(size_t at, size_t end, const SourceChunk& scope, int depth) {
    while (at < end) {
      const size_t keyword = FindKeyword(at);
      const size_t ending = FindEnding(keyword, end);
      const size_t after = ending < end ? Next(ending) : end;
      const bool has_items = ending < end && At(ending) == "{" && depth < kMaxNesting;
      SourceChunk item = Describe(keyword, ending, scope);
      if (!item.name.empty()) {
        cutter_.CutTo(WithIndentation(tokens_[at].comments_begin), scope);
        item.is_filler = item.kind == "impl" || item.kind == "module" || item.kind == "trait";
        if (item.is_filler && has_items) AddItems(ending + 1, after - 1, item, depth + 1);
        cutter_.CutTo(tokens_[after - 1].comments_end, item);
      } else if (has_items && !Is(keyword, {"fn", "macro_rules"})) {
        AddItems(ending + 1, after - 1, scope, depth + 1);
      }
      at = after;
    }
  }

  size_t WithIndentation(size_t offset) const {
    const size_t before = text_.substr(0, offset).find_last_not_of(" \t");
    return before == std::string_view::npos || text_[before] == '\n' ? before + 1 : offset;
  }

  const std::string_view text_;
  const std::vector<RustToken> tokens_;
  LineCutter cutter_;
};

}  // namespace

std::vector<SourceChunk> RustChunks(std::string_view text) { return RustChunker(text).Run(); }

}  // namespace tercet::indexing
