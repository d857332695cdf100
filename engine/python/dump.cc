#include "engine/python/dump.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/literals.h"
#include "engine/python/schema.h"
#include "engine/python/source.h"
#include "engine/python/unicode.h"

namespace tercet::python {
namespace {

// Python's `repr` of a str or, less its `b`, of bytes.
void AppendRepr(std::string_view value, bool bytes, std::string& out) {
  const bool double_quotes =
      value.find('\'') != std::string_view::npos && value.find('"') == std::string_view::npos;
  const char quote = double_quotes ? '"' : '\'';
  out.push_back(quote);
  for (size_t i = 0; i < value.size();) {
    const uint32_t code = bytes ? static_cast<uint8_t>(value[i++]) : NextCodePoint(value, i);
    if (code == '\\' || code == static_cast<uint32_t>(quote)) {
      out.append({'\\', static_cast<char>(code)});
    } else if (code == '\n' || code == '\r' || code == '\t') {
      out.append(code == '\n' ? "\\n" : (code == '\r' ? "\\r" : "\\t"));
    } else if (code < 0x7F ? code >= ' ' : !bytes && IsPrintable(code)) {
      AppendUtf8(code, out);
    } else if (code <= 0xFF) {
      absl::StrAppendFormat(&out, "\\x%02x", code);
    } else if (code <= 0xFFFF) {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    } else {
      absl::StrAppendFormat(&out, "\\U%08x", code);
    }
  }
  out.push_back(quote);
}

class Dumper {
 public:
  Dumper(std::string_view text, std::span<const Token> tokens, std::span<const Node> nodes)
      : text_(text), tokens_(tokens), nodes_(nodes), lines_(LineOffsets(text)) {}

  std::string Run() && {
    Enter(static_cast<uint32_t>(nodes_.size() - 1));
    while (!stack_.empty()) Step(stack_.back());
    return std::move(out_);
  }

 private:
  // A node that is partly written.
  struct Frame {
    uint32_t node;
    size_t floor;  // The children still to write of its current field are `queue_` above this.
    uint8_t next_field = 0;
    bool in_list = false;
  };

  void Enter(uint32_t index) {
    const Node& node = nodes_[index];
    if (node.kind >= NodeKind::kIdentifier) return WriteValue(node);
    out_.append(SchemaOf(node.kind).name).push_back('(');
    stack_.push_back({index, queue_.size()});
  }

  void Step(Frame& frame) {
    if (queue_.size() > frame.floor) {
      if (frame.in_list && out_.back() != '[') out_.append(", ");
      const uint32_t child = queue_.back();
      queue_.pop_back();
      return Enter(child);
    }
    if (std::exchange(frame.in_list, false)) out_.push_back(']');
    const Node& node = nodes_[frame.node];
    const NodeSchema& schema = SchemaOf(node.kind);
    if (frame.next_field < schema.fields.size())
      return StartField(frame, schema.fields[frame.next_field++]);
    if (schema.has_position) {
      WritePosition("lineno", "col_offset", node.begin);
      WritePosition("end_lineno", "end_col_offset", node.end);
    }
    out_.push_back(')');
    stack_.pop_back();
  }

  void StartField(Frame& frame, const FieldSchema& field) {
    const Node& node = nodes_[frame.node];
    switch (field.source) {
      case FieldSchema::kOwnValue: Key(field.name); return WriteValue(node);
      case FieldSchema::kTagNode:
        if (node.tag != Tag::kLoad) Key(field.name).append(TagName(node.tag)).append("()");
        return;
      case FieldSchema::kTagFlag:
        return Key(field.name).push_back(node.tag == Tag::kNone ? '0' : '1');
      case FieldSchema::kConversion: {
        const int letter = static_cast<int>(node.tag) - static_cast<int>(Tag::kConvertStr);
        return absl::StrAppend(&Key(field.name), letter < 0 ? -1 : "sra"[letter]);
      }
      case FieldSchema::kStringKind:
        if (node.tag == Tag::kUStr) Key(field.name).append("'u'");
        return;
      default: break;
    }
    for (uint32_t end = frame.node; end > frame.node + 1 - node.size; end -= nodes_[end - 1].size) {
      if (nodes_[end - 1].field == field.field) queue_.push_back(end - 1);
    }
    if (queue_.size() == frame.floor) {
      if (field.source == FieldSchema::kLevel) Key(field.name).push_back('0');
      return;
    }
    frame.in_list = field.source == FieldSchema::kChildren;
    Key(field.name).append(frame.in_list ? "[" : "");
  }

  std::string& Key(std::string_view name) {
    return out_.append(out_.back() == '(' ? "" : ", ").append(name).append("=");
  }

  void WritePosition(std::string_view line_key, std::string_view column_key, uint32_t offset) {
    const auto line = std::ranges::upper_bound(lines_, offset) - lines_.begin();
    absl::StrAppend(&Key(line_key), line);
    absl::StrAppend(&Key(column_key), offset - lines_[line - 1]);
  }

  void WriteValue(const Node& node) {
    value_.clear();
    AppendValue(text_, tokens_, node, value_);
    if (node.kind == NodeKind::kOperator) {
      out_.append(TagName(node.tag)).append("()");
    } else if (node.kind == NodeKind::kAbsent) {
      out_.append("None");
    } else if (node.tag >= Tag::kNoneValue && node.tag <= Tag::kEllipsis) {
      out_.append(TagName(node.tag));
    } else if (node.kind == NodeKind::kDots || node.tag == Tag::kInt || node.tag == Tag::kFloat) {
      out_.append(value_);
    } else if (node.tag == Tag::kImaginary) {
      out_.append(value_, 0, value_.size() - (value_.ends_with(".0") ? 2 : 0)).push_back('j');
    } else {
      if (node.tag == Tag::kBytes) out_.push_back('b');
      AppendRepr(value_, node.tag == Tag::kBytes, out_);
    }
  }

  std::string_view text_;
  std::span<const Token> tokens_;
  std::span<const Node> nodes_;
  std::vector<uint32_t> lines_;
  std::vector<Frame> stack_;
  std::vector<uint32_t> queue_;
  std::string value_;
  std::string out_;
};

}  // namespace

std::string Dump(std::string_view text, std::span<const Token> tokens,
                 std::span<const Node> nodes) {
  return Dumper(text, tokens, nodes).Run();
}

}  // namespace tercet::python
