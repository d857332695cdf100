#include "engine/python/tree.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/python/literals.h"

namespace tercet::python {
namespace {

static_assert(std::endian::native == std::endian::little, "The wire format is little-endian.");

void Append(std::string& column, uint32_t value) {
  column.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void Store(std::string& column, size_t index, uint32_t value) {
  std::memcpy(column.data() + index * sizeof(value), &value, sizeof(value));
}

}  // namespace

TokenColumns ExportTokens(std::string_view text, std::span<const Token> tokens) {
  TokenColumns columns;
  const auto add = [&](TokenKind kind, size_t begin, size_t end) {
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

TreeColumns ExportTree(std::string_view text, std::span<const Token> tokens,
                       std::span<const Node> nodes) {
  TreeColumns tree;
  for (std::string* column : {&tree.kinds, &tree.fields, &tree.tags}) column->resize(nodes.size());
  for (std::string* column : {&tree.sizes, &tree.begins, &tree.ends, &tree.value_ends}) {
    column->resize(nodes.size() * sizeof(uint32_t));
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    tree.kinds[i] = static_cast<char>(node.kind);
    tree.fields[i] = static_cast<char>(node.field);
    tree.tags[i] = static_cast<char>(node.tag);
    Store(tree.sizes, i, node.size);
    Store(tree.begins, i, node.begin);
    Store(tree.ends, i, node.end);
    if (node.size == 1) AppendValue(text, tokens, node, tree.values);
    Store(tree.value_ends, i, static_cast<uint32_t>(tree.values.size()));
  }
  return tree;
}

}  // namespace tercet::python
