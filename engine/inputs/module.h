// A parsed Python module, and the names at its top level.

#ifndef TERCET_ENGINE_INPUTS_MODULE_H_
#define TERCET_ENGINE_INPUTS_MODULE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/python/parse/arithmetic.h"
#include "engine/python/parse/tree.h"

namespace tercet::inputs {

using python::Field;
using python::NodeKind;
using python::Tag;

struct ParsedText {
  std::string text;
  std::vector<python::Node> nodes;
  python::TreeColumns columns;
};

// A node of a Module's tree, or no node. It is valid while the Module lives.
class Expr {
 public:
  Expr() = default;
  Expr(const ParsedText* parsed, const python::Node* node) : parsed_(parsed), node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  bool Is(NodeKind kind) const { return node_ != nullptr && node_->kind == kind; }
  bool IsString() const { return node_ != nullptr && python::IsString(*node_); }
  const python::Node* node() const { return node_; }
  Tag tag() const { return node_ != nullptr ? node_->tag : Tag::kNone; }

  // The node's name or constant value, as text. Empty if it has none.
  std::string_view value() const;
  // Its source, cut short, for messages.
  std::string Quote() const;
  int line() const;

  // The last child in that field, or no node. It is safe to chain.
  Expr operator[](Field field) const;
  std::vector<Expr> All(Field field = Field::kNone) const;
  // Its whole subtree, children first.
  std::vector<Expr> Descendants() const;
  // The value of a call's or a class's keyword argument.
  Expr Keyword(std::string_view name) const;

 private:
  const ParsedText* parsed_ = nullptr;
  const python::Node* node_ = nullptr;
};

class Module {
 public:
  // A syntax error is INVALID_ARGUMENT.
  static absl::StatusOr<std::unique_ptr<Module>> Parse(std::string source);

  // Parses a string annotation, or a bound.
  absl::StatusOr<Expr> ParseExpression(std::string_view text);

  // The last def, class or `type` statement of that name, or the value last assigned to it.
  Expr Find(std::string_view name) const;
  // The `from` statement that binds the name, if any.
  Expr FindImport(std::string_view name) const;
  // In the order of the source.
  std::vector<Expr> Functions() const;

  // The last part of an imported or built-in name: "List" for `t.List`, or for `L` after `from
  // typing import List as L`. For a call or a subscript, it is that of the callee or the
  // subscripted name. Empty for a name that the module defines.
  std::string_view ExternalName(Expr name) const;

  // The value of a number, str or bytes that is made of literals and the module's constants.
  std::optional<python::Literal> Evaluate(Expr expression) const;

 private:
  absl::StatusOr<Expr> Add(std::string source);
  void Bind(Expr statement);
  std::optional<python::Literal> Evaluate(Expr expression, int& budget) const;

  struct Import {
    Expr statement;
    std::string_view name;  // Its name in the module that it comes from.
  };

  std::deque<ParsedText> texts_;
  absl::flat_hash_map<std::string_view, Expr> names_;
  absl::flat_hash_map<std::string_view, Import> imports_;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_MODULE_H_
