#include "engine/python/parse/dump.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "base/checkpoint.h"
#include "base/status.h"
#include "engine/python/parse/literals.h"
#include "engine/python/parse/schema.h"

namespace tercet::python {
namespace {

class Dumper {
 public:
  Dumper(const Syntax& syntax, const LineTable& lines)
      : syntax_(syntax), nodes_(syntax.nodes), lines_(lines) {}

  std::string Run() && {
    Enter(static_cast<uint32_t>(nodes_.size() - 1));
    while (!stack_.empty()) Step(stack_.back());
    return std::move(out_);
  }

 private:
  // A node that is partly written.
  struct Frame {
    uint32_t node;
    size_t floor;  // The current field's unwritten children are in `queue_`, above this index.
    uint8_t next_field = 0;
    bool in_list = false;
  };

  void Enter(uint32_t index) {
    Checkpoint();
    const Node& node = nodes_[index];
    if (IsFieldLeaf(node.kind)) return WriteValue(node);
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
    const int line = lines_.Line(offset);
    absl::StrAppend(&Key(line_key), line);
    absl::StrAppend(&Key(column_key), offset - lines_.Begin(line));
  }

  void WriteValue(const Node& node) {
    if (node.kind == NodeKind::kOperator) {
      out_.append(TagName(node.tag)).append("()");
    } else if (node.kind == NodeKind::kAbsent) {
      out_.append("None");
    } else {
      AppendRepr(syntax_, node, out_);
    }
  }

  const Syntax& syntax_;
  std::span<const Node> nodes_;
  const LineTable& lines_;
  std::vector<Frame> stack_;
  std::vector<uint32_t> queue_;
  std::string out_;
};

}  // namespace

std::string Dump(const Syntax& syntax, const LineTable& lines) {
  return Dumper(syntax, lines).Run();
}

}  // namespace tercet::python
