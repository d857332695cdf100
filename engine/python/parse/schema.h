// CPython's names for node kinds, fields and tags, and the order of each kind's fields.

#ifndef TERCET_ENGINE_PYTHON_PARSE_SCHEMA_H_
#define TERCET_ENGINE_PYTHON_PARSE_SCHEMA_H_

#include <string_view>
#include <vector>

#include "kernels/python/node.h"

namespace tercet::python {

struct FieldSchema {
  enum Source : uint8_t {
    kChild,       // One child, left out if there is none.
    kChildren,    // A list, left out if empty.
    kLevel,       // ImportFrom.level.
    kOwnValue,    // The node's own value.
    kTagNode,     // The tag, as a node: an operator or a context.
    kTagFlag,     // 1 if the node has a tag, else 0.
    kConversion,  // The tag, as a character code.
    kStringKind,  // Constant.kind.
  };
  std::string_view name;
  Source source;
  Field field;  // The field of the children that fill it.
};

struct NodeSchema {
  std::string_view name;
  bool has_position;
  std::vector<FieldSchema> fields;
};

// Whether the kind stands for a field that is no node in CPython.
constexpr bool IsFieldLeaf(NodeKind kind) {
  return kind >= NodeKind::kIdentifier && kind <= NodeKind::kDots;
}

const NodeSchema& SchemaOf(NodeKind kind);

// The class of a context or an operator, or the spelling of a singleton.
std::string_view TagName(Tag tag);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSE_SCHEMA_H_
