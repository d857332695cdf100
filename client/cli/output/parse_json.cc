#include "client/cli/output/parse_json.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

std::vector<uint32_t> Words(const std::string& column) {
  std::vector<uint32_t> words(column.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), column.data(), words.size() * sizeof(uint32_t));
  return words;
}

std::string Position(size_t line, size_t column) { return Cat("[", line, ",", column, "]"); }

// Turns byte offsets into lines and character columns. The offsets must come in increasing order.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  // The position of `offset`, moved right by `extra`.
  std::string At(size_t offset, size_t extra = 0) {
    for (; at_ < std::min(offset, text_.size()); ++at_) {
      if (!IsContinuationByte(text_[at_])) ++column_;
      if (text_[at_] != '\n') continue;
      ++line_;
      column_ = 0;
    }
    // Past the newline that the server added to the last line.
    return offset > text_.size() ? Position(line_ + 1, 0) : Position(line_, column_ + extra);
  }

 private:
  std::string_view text_;
  size_t at_ = 0;
  size_t line_ = 1;
  size_t column_ = 0;
};

std::string ClassName(v1::NodeKind kind) {
  std::string label = EnumLabel(kind);
  if (kind == v1::NODE_KIND_WITH_ITEM) return "withitem";
  if (kind >= v1::NODE_KIND_COMPREHENSION && kind <= v1::NODE_KIND_MATCH_CASE &&
      kind != v1::NODE_KIND_EXCEPT_HANDLER)
    return label;
  std::string name;
  for (size_t i = 0; i < label.size(); ++i) {
    if (label[i] != '_')
      name.push_back(i == 0 || label[i - 1] == '_' ? absl::ascii_toupper(label[i]) : label[i]);
  }
  return name;
}

}  // namespace

std::vector<std::string> TokensToJson(const v1::ParseResult& result, std::string_view source) {
  const std::vector<uint32_t> begins = Words(result.tokens().begins());
  const std::vector<uint32_t> ends = Words(result.tokens().ends());
  std::string_view text = result.decoded_text().empty() ? source : result.decoded_text();
  if (!result.decoded_text().empty() && !source.ends_with('\n') && !source.ends_with('\r'))
    text.remove_suffix(1);
  if (Words(result.line_offsets()).size() == 1) text = "";  // The file may have been just a BOM.
  Cursor cursor(text);
  std::vector<std::string> tokens;
  for (size_t i = 0; i < begins.size(); ++i) {
    const auto kind = static_cast<v1::TokenKind>(result.tokens().kinds()[i]);
    const std::string_view spelling =
        text.substr(std::min<size_t>(begins[i], text.size()), ends[i] - begins[i]);
    JsonObject token;
    token.Add("type", absl::AsciiStrToUpper(EnumLabel(kind)))
        .Add("text", spelling)
        .AddRaw("start", cursor.At(begins[i]));
    // A line's end belongs to that line.
    const bool newline = kind == v1::TOKEN_KIND_NEWLINE || kind == v1::TOKEN_KIND_NL;
    tokens.push_back(
        token.AddRaw("end", newline ? cursor.At(begins[i], 1) : cursor.At(ends[i])).Finish());
  }
  return tokens;
}

std::vector<std::string> NodesToJson(const v1::ParseResult& result) {
  const v1::Tree& tree = result.tree();
  const std::vector<uint32_t> lines = Words(result.line_offsets());
  const std::vector<uint32_t> sizes = Words(tree.sizes());
  const std::vector<uint32_t> begins = Words(tree.begins());
  const std::vector<uint32_t> ends = Words(tree.ends());
  const std::vector<uint32_t> value_ends = Words(tree.value_ends());
  const auto position = [&](uint32_t offset) {
    const auto line = std::ranges::upper_bound(lines, offset) - lines.begin();
    return Position(line, offset - lines[line - 1]);
  };
  std::vector<std::string> nodes;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto field = static_cast<v1::NodeField>(tree.fields()[i]);
    const auto tag = static_cast<v1::NodeTag>(tree.tags()[i]);
    const uint32_t value_begin = i == 0 ? 0 : value_ends[i - 1];
    const std::string value = tree.values().substr(value_begin, value_ends[i] - value_begin);
    JsonObject node;
    node.Add("kind", ClassName(static_cast<v1::NodeKind>(tree.kinds()[i])));
    if (field != v1::NODE_FIELD_UNSPECIFIED) node.Add("field", EnumLabel(field));
    if (tag != v1::NODE_TAG_UNSPECIFIED) node.Add("tag", EnumLabel(tag));
    if (!value.empty() || (tag >= v1::NODE_TAG_STR && tag <= v1::NODE_TAG_BYTES)) {
      node.Add("value", tag == v1::NODE_TAG_BYTES ? absl::Base64Escape(value) : value);
    }
    nodes.push_back(node.Add("size", sizes[i])
                        .AddRaw("start", position(begins[i]))
                        .AddRaw("end", position(ends[i]))
                        .Finish());
  }
  return nodes;
}

std::vector<std::string> ChunksToJson(const v1::ParseResult& result, std::string_view source) {
  const std::string_view text = result.decoded_text().empty() ? source : result.decoded_text();
  std::vector<std::string> chunks;
  for (const v1::Chunk& chunk : result.chunks()) {
    chunks.push_back(JsonObject()
                         .Add("kind", EnumLabel(chunk.kind()))
                         .Add("qualified_name", chunk.qualified_name())
                         .Add("part", chunk.part())
                         .Add("line", chunk.line())
                         .Add("end_line", chunk.end_line())
                         .Add("text", text.substr(std::min<size_t>(chunk.begin(), text.size()),
                                                  chunk.end() - chunk.begin()))
                         .Finish());
  }
  return chunks;
}

}  // namespace tercet::cli
