#include "engine/python/chunks/chunks.h"

#include <algorithm>
#include <utility>

#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

constexpr std::string_view kBlanks = " \t\f\n";

// Walks the text once, and assigns each stretch of it to the innermost definition that owns it.
class Chunker {
 public:
  Chunker(const Syntax& syntax, const LineTable& lines, uint32_t max_bytes)
      : syntax_(syntax), text_(syntax.text), lines_(lines), max_bytes_(max_bytes) {}

  std::vector<Chunk> Run() && {
    Owner module = {ChunkKind::kModule, ""};
    AddInside(syntax_.module(), module);
    AssignText(static_cast<uint32_t>(text_.size()), module);
    return std::move(chunks_);
  }

 private:
  struct Owner {
    ChunkKind kind;
    std::string name;
    int parts = 0;
    size_t latest = 0;  // The number of chunks just after this owner's latest was added.
  };

  // Adds the text up to `end` to the owner's last chunk. It starts a new chunk if that one is full,
  // or another has followed it.
  void AssignText(uint32_t end, Owner& owner) {
    Checkpoint();
    if (end <= at_) return;
    const std::string_view piece = text_.substr(at_, end - at_);
    const size_t first = piece.find_first_not_of(kBlanks);
    const uint32_t from = std::exchange(at_, end);
    if (first == std::string_view::npos) return;
    const auto last = static_cast<uint32_t>(from + piece.find_last_not_of(kBlanks) + 1);
    if (owner.parts == 0 || owner.latest != chunks_.size() ||
        last - chunks_.back().begin > max_bytes_) {
      const auto code = static_cast<uint32_t>(from + first);
      const uint32_t begin =
          lines_.Begin(lines_.Line(code)) >= from ? lines_.Begin(lines_.Line(code)) : code;
      chunks_.push_back({owner.kind, owner.name, owner.parts++, begin, 0, lines_.Line(begin), 0});
      owner.latest = chunks_.size();
    }
    chunks_.back().end = last;
    chunks_.back().end_line = lines_.Line(last - 1);
  }

  // Includes the statement's decorators, and the comments directly above it.
  uint32_t StatementBegin(const Node& statement) const {
    const Node& first = (&statement)[1 - static_cast<int64_t>(statement.size)];
    uint32_t begin = statement.begin;
    if (first.begin < begin) {
      const Token* token = FindToken(syntax_.tokens, first.begin);
      while (token > syntax_.tokens.data() && token->begin >= at_ && token->kind != TokenKind::kAt)
        --token;
      begin = token->kind == TokenKind::kAt && token->begin >= at_
                  ? std::min(token->begin, first.begin)
                  : first.begin;
    }
    int line = lines_.Line(begin);
    // Checked first, since a line of many statements would make the search below quadratic.
    if (lines_.Begin(line) < at_ || text_.find_first_not_of(kBlanks, lines_.Begin(line)) < begin)
      return begin;
    while (line > 1 && lines_.Begin(line - 1) >= at_ &&
           text_[text_.find_first_not_of(" \t\f", lines_.Begin(line - 1))] == '#')
      --line;
    return lines_.Begin(line);
  }

  // Includes a comment that follows on the same line.
  uint32_t StatementEnd(const Node& statement) const {
    const size_t next = text_.find_first_not_of(" \t\f;", statement.end);
    if (next == std::string_view::npos) return statement.end;
    return static_cast<uint32_t>(text_[next] == '#' ? text_.find('\n', next) : next);
  }

  static bool IsDefinition(const Node& node) {
    return IsFunction(node) || node.kind == NodeKind::kClassDef;
  }

  void AddInside(const Node& parent, Owner& owner) {
    // What a function defines is part of it.
    const bool splits = owner.kind == ChunkKind::kModule || owner.kind == ChunkKind::kClass;
    for (const Node* statement : InnerStatements(syntax_, parent)) {
      AssignText(StatementBegin(*statement), owner);
      const std::span<const Node> subtree(statement + 1 - statement->size, statement->size);
      if (splits && IsDefinition(*statement)) {
        AddDefinition(*statement, owner);
        continue;
      }
      if (StatementEnd(*statement) > at_ + max_bytes_ ||
          (splits && std::ranges::any_of(subtree, IsDefinition)))
        AddInside(*statement, owner);
      AssignText(StatementEnd(*statement), owner);
    }
  }

  void AddDefinition(const Node& definition, const Owner& outer) {
    const std::string name = ValueOf(syntax_, *Child(definition, Field::kName));
    const ChunkKind function =
        outer.kind == ChunkKind::kClass ? ChunkKind::kMethod : ChunkKind::kFunction;
    Owner owner = {
        IsFunction(definition) ? function : ChunkKind::kClass,
        std::string(Utf8Prefix(Cat(outer.name, outer.name.empty() ? "" : ".", name), 1000))};
    AddInside(definition, owner);
    AssignText(StatementEnd(definition), owner);
  }

  const Syntax& syntax_;
  const std::string_view text_;
  const LineTable& lines_;
  const uint32_t max_bytes_;
  uint32_t at_ = 0;
  std::vector<Chunk> chunks_;
};

}  // namespace

std::vector<Chunk> FindChunks(const Syntax& syntax, const LineTable& lines, uint32_t max_bytes) {
  return Chunker(syntax, lines, max_bytes).Run();
}

}  // namespace tercet::python
