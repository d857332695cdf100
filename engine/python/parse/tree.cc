#include "engine/python/parse/tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "base/allocator.h"
#include "base/checkpoint.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

static_assert(std::endian::native == std::endian::little, "The wire format is little-endian.");

void Append(std::string& column, uint32_t value) {
  column.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Writes a tree's columns, a block of nodes at a time.
class TreeWriter {
 public:
  explicit TreeWriter(const Syntax& syntax) : syntax_(syntax) {
    for (const auto& [column, width] : Columns()) column->reserve(syntax.nodes.size() * width);
    tree_.values.reserve(syntax.text.size() + kSlack);
  }

  // Leaves come in source order, so no later one needs the tokens before `offset`.
  const Token* SkipTokens(uint32_t offset) {
    syntax_.tokens =
        syntax_.tokens.subspan(FindToken(syntax_.tokens, offset) - syntax_.tokens.data());
    return syntax_.tokens.data();
  }

  void Add(std::span<const Node> block) {
    Checkpoint();
    const size_t first = tree_.kinds.size();
    for (const auto& [column, width] : Columns()) column->resize((first + block.size()) * width);
    char* const kinds = tree_.kinds.data() + first;
    char* const fields = tree_.fields.data() + first;
    char* const tags = tree_.tags.data() + first;
    char* const sizes = tree_.sizes.data() + 4 * first;
    char* const begins = tree_.begins.data() + 4 * first;
    char* const ends = tree_.ends.data() + 4 * first;
    char* const value_ends = tree_.value_ends.data() + 4 * first;
    const char* const text = syntax_.text.data();
    const size_t text_size = syntax_.text.size();
    const bool plain_names = syntax_.ascii_names;
    Grow(block.size() * kSlack);
    char* values = tree_.values.data();
    auto size = static_cast<uint32_t>(size_);
    for (size_t i = 0; i < block.size(); ++i) {
      const Node node = block[i];
      kinds[i] = static_cast<char>(node.kind);
      fields[i] = static_cast<char>(node.field);
      tags[i] = static_cast<char>(node.tag);
      std::memcpy(sizes + 4 * i, &node.size, 4);
      std::memcpy(begins + 4 * i, &node.begin, 4);
      std::memcpy(ends + 4 * i, &node.end, 4);
      // Half of all nodes are short names, which are copied with no branch on the kind.
      const uint32_t length = node.end - node.begin;
      const unsigned name = static_cast<unsigned>(node.kind == NodeKind::kName) |
                            static_cast<unsigned>(node.kind == NodeKind::kIdentifier);
      const unsigned odd_name = static_cast<unsigned>(length > kSlack) |
                                static_cast<unsigned>(node.field == Field::kModule) |
                                static_cast<unsigned>(node.field == Field::kName) |
                                static_cast<unsigned>(!plain_names);
      const unsigned other = static_cast<unsigned>(node.kind == NodeKind::kConstant) |
                             static_cast<unsigned>(node.kind >= NodeKind::kText);
      if (((name & odd_name) | other) != 0 || node.begin + kSlack > text_size) {
        size = AddValue(node, size, (block.size() - i) * kSlack);
        values = tree_.values.data();
      } else {
        std::memcpy(values + size, text + node.begin, kSlack);
        size += length * name;
      }
      std::memcpy(value_ends + 4 * i, &size, 4);
    }
    size_ = size;
  }

  TreeColumns Finish() && {
    tree_.values.resize(size_);
    return std::move(tree_);
  }

 private:
  static constexpr size_t kSlack = 32;

  std::array<std::pair<std::string*, size_t>, 7> Columns() {
    return {{{&tree_.kinds, 1},
             {&tree_.fields, 1},
             {&tree_.tags, 1},
             {&tree_.sizes, 4},
             {&tree_.begins, 4},
             {&tree_.ends, 4},
             {&tree_.value_ends, 4}}};
  }

  void Grow(size_t room) {
    if (tree_.values.size() < size_ + room) tree_.values.resize(size_ + room + kSlack);
  }

  uint32_t AddValue(const Node& node, uint32_t size, size_t room) {
    Checkpoint();
    if (node.size != 1) return size;
    std::optional<std::string_view> value = PlainValue(syntax_, node);
    if (!value) {
      if (node.tag >= Tag::kStr && node.tag <= Tag::kBytes) SkipTokens(node.begin);
      value_.clear();
      AppendValue(syntax_, node, value_);
      value = value_;
    }
    size_ = size + value->size();
    Grow(room);
    value->copy(tree_.values.data() + size, value->size());
    return static_cast<uint32_t>(size_);
  }

  Syntax syntax_;
  TreeColumns tree_;
  size_t size_ = 0;  // The bytes of values written so far. The buffer has slack after them.
  std::string value_;
};

}  // namespace

TokenColumns ExportTokens(std::string_view text, std::span<const Token> tokens) {
  TokenColumns columns;
  const auto add = [&](TokenKind kind, size_t begin, size_t end) {
    Checkpoint();
    columns.kinds.push_back(static_cast<char>(static_cast<int>(kind) + 1));
    Append(columns.begins, static_cast<uint32_t>(begin));
    Append(columns.ends, static_cast<uint32_t>(end));
  };
  size_t at = 0;
  for (const Token& token : tokens) {
    if (token.kind == TokenKind::kError) break;
    for (; at < token.begin; ++at) {
      if (text[at] == '#') {
        const size_t end = text.find('\n', at);
        add(TokenKind::kComment, at, end);
        at = end - 1;
      } else if (text[at] == '\\') {
        ++at;
      } else if (text[at] == '\n') {
        add(TokenKind::kNl, at, at + 1);
      }
    }
    at = token.end;
    if (token.kind == TokenKind::kNotEqual && text[token.begin] == '<') {
      // `tokenize` knows nothing of barry_as_FLUFL.
      add(TokenKind::kLess, token.begin, token.begin + 1);
      add(TokenKind::kGreater, token.begin + 1, token.end);
      continue;
    }
    add(IsKeyword(token.kind) ? TokenKind::kName : token.kind, token.begin,
        token.end - ((token.flags & kDoubledBrace) != 0 ? 1 : 0));
  }
  return columns;
}

TreeColumns ExportTree(Syntax syntax) {
  constexpr size_t kBlock = 256;
  constexpr size_t kDiscardEvery = size_t{1} << 17;
  TreeWriter writer(syntax);
  for (size_t i = 0; i < syntax.nodes.size(); i += kBlock) {
    if (i % kDiscardEvery == 0 && i > 0) {
      DiscardPages(syntax.nodes.data(), &syntax.nodes[i]);
      DiscardPages(syntax.tokens.data(), writer.SkipTokens(syntax.nodes[i - 1].begin));
    }
    writer.Add(syntax.nodes.subspan(i, std::min(kBlock, syntax.nodes.size() - i)));
  }
  return std::move(writer).Finish();
}

}  // namespace tercet::python
