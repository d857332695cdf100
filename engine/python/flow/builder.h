// Builds a Flow, and resolves names by Python's rules of scope.

#ifndef TERCET_ENGINE_PYTHON_FLOW_BUILDER_H_
#define TERCET_ENGINE_PYTHON_FLOW_BUILDER_H_

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/python/flow/flow.h"

namespace tercet::python::flow {

class Builder {
 public:
  Builder(const Syntax& syntax, const LineTable& lines);

  Flow Finish() &&;

 protected:
  Name Intern(std::string_view text);
  // Of an identifier or a name. 0 for null.
  Name NameOf(const Node* node);
  std::string_view Text(Name name) const { return texts_[name]; }

  // Later ops and remarks get this node's line.
  void At(const Node& node);
  void Note(Concern concern) { flow_.remarks.push_back({concern, frames_.back().scope, line_}); }
  Var NewVar() { return flow_.variables++; }
  // It drops an op that could do nothing.
  void Add(Op::Kind kind, Var to, Var from, Name name = 0, Var other = kNothing,
           std::span<const Argument> arguments = {});
  // Adds an op, and returns its result.
  Var Get(Op::Kind kind, Var from, Name name = 0);
  Var Make(Op::Kind kind, uint32_t index = 0, Name name = 0);
  void Copy(Var to, Var from) { Add(Op::kCopy, to, from); }
  Var Union(Var a, Var b);
  Var Special(Var object, std::string_view method, std::initializer_list<Argument> arguments = {});
  Var ListOf(Var items);
  Var PairOf(Var first, Var second);
  Var Iterate(Var iterable, Op::Kind kind = Op::kItems);

  Scope& scope() { return flow_.scopes[frames_.back().scope]; }
  // Opens the scope of a module, a class, a function or a lambda, and returns its index.
  uint32_t Enter(Scope::Kind kind, const Node& node);
  void Leave();
  // The innermost class's scope, or 0.
  uint32_t EnclosingClass() const;

  // A name that is assigned in a block has all of its values once the block has ended.
  void OpenBlock(bool is_loop);
  void CloseBlock();

  // Returns the variable that now holds it.
  Var Bind(Name name, Var value);
  Var Read(Name name);
  // Where a name or an attribute leads, if only imports and built-ins are in the way:
  // "os.path.join" or "len".
  std::string DottedPath(const Node& node);

  struct Block {
    uint32_t serial;
    size_t loop_depth;  // Of the innermost loop.
  };
  struct Binding {
    Var all = kNothing;
    // The latest assignment, and its block.
    Var latest = kNothing;
    size_t depth = 0;
    uint32_t serial = 0;
    bool shared = false;  // Another scope assigns to it.
    Name imported = 0;
  };
  struct Frame {
    uint32_t scope;
    absl::flat_hash_map<Name, Binding> bindings;
    std::vector<Name> globals;
    std::vector<Block> blocks;
    Var yielded = kNothing;
  };

  const Syntax& syntax_;
  const LineTable& lines_;
  Flow flow_;
  std::deque<Frame> frames_;
  int line_ = 1;
  // The item that was last assigned, such as `table["a"]`, while no call or branch can have changed
  // it.
  struct {
    std::string_view spelling;
    Var value = kNothing;
  } last_item_;

 private:
  void DeclareNames(const Node& node);
  void DeclareImports(const Node& statement);
  // Null if it is a built-in, or comes from a star import. `own` tells whether it is this scope's.
  Binding* Find(Name name, bool reading, bool& own);

  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, Name> names_;
  uint32_t serials_ = 0;
  bool has_star_ = false;
};

}  // namespace tercet::python::flow

#endif  // TERCET_ENGINE_PYTHON_FLOW_BUILDER_H_
