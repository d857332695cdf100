// The flows of all modules, joined under one numbering.

#ifndef TERCET_ENGINE_PACKAGE_CALLS_PROGRAM_H_
#define TERCET_ENGINE_PACKAGE_CALLS_PROGRAM_H_

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/package/calls/call_graph.h"

namespace tercet::package {

using python::flow::Name;
using python::flow::Op;
using python::flow::Var;

class Program {
 public:
  struct Scope : python::flow::Scope {
    uint32_t unit;
    uint32_t node;  // A lambda has its function's, and a stub's definition none.
    uint32_t real;  // Itself or, in a stub, the source's scope of that name, or kNoNode.
  };
  // A module. A namespace package and a native module have no scope.
  struct Unit {
    std::string name;
    Name top;  // The first part of its name.
    uint32_t scope = kNoNode;
    int module = -1;
    bool is_native = false;
    std::vector<uint32_t> stars;  // The units that it imports all of. kNoNode is one outside.
  };

  Program(const CallGraphInput& input, CallGraph& graph);

  Name Intern(std::string_view text);
  // 0 if no module has it.
  Name FindName(std::string_view text) const {
    const auto found = names_.find(text);
    return found != names_.end() ? found->second : 0;
  }
  std::string_view Text(Name name) const { return texts_[name]; }
  size_t name_count() const { return texts_.size(); }

  // These give kNoNode or kNothing if there is none.
  uint32_t FindUnit(const std::string& name) const;
  // The unit that an import in `importer` means.
  uint32_t Imported(uint32_t importer, Name name) const;
  Var Member(uint32_t scope, Name name) const;

  std::vector<Unit> units;
  std::vector<Scope> scopes;
  std::vector<Op> ops;
  std::vector<python::flow::Argument> arguments;
  std::vector<python::flow::Remark> remarks;
  Var variables = python::flow::kFixedVars;

 private:
  uint32_t AddUnit(const std::string& name);
  void AddFlow(uint32_t unit, python::flow::Flow flow, bool is_stub);
  void NameScope(uint32_t index, std::vector<std::string>& names, uint32_t first, bool is_stub);
  // Gives the source's definition the types that its stub declares.
  void JoinStub(const Scope& stub);

  const CallGraphInput& input_;
  CallGraph& graph_;
  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, Name> names_;
  absl::flat_hash_map<std::string, uint32_t> units_by_name_;
  absl::flat_hash_map<std::string, uint32_t> scopes_by_name_;  // The last of each name.
  absl::flat_hash_map<std::pair<uint32_t, Name>, Var> members_;
};

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CALLS_PROGRAM_H_
