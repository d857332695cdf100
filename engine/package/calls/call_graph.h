// Who calls whom in a package. docs/plan.md says what is followed.

#ifndef TERCET_ENGINE_PACKAGE_CALLS_CALL_GRAPH_H_
#define TERCET_ENGINE_PACKAGE_CALLS_CALL_GRAPH_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/package/module.h"
#include "engine/python/flow/flow.h"

namespace tercet::package {

inline constexpr uint32_t kNoNode = UINT32_MAX;

// A module, a class or a function. Those that share a name are one.
struct CallNode {
  // The values are those of tercet.v1.PlannedKind.
  enum Kind : uint8_t { kModule = 1, kClass, kFunction, kMethod };
  struct Call {
    uint32_t callee;
    bool guessed;  // From a method's name alone.
  };
  struct Unresolved {
    int line;
    std::string name;  // Empty if what is called has none.
  };
  struct Remark {
    python::flow::Concern concern;
    int line;
  };

  std::string name;
  Kind kind;
  int module;
  uint32_t parent;
  int line;
  int end_line;
  int branches = 0;
  int resolved_calls = 0;
  std::string opaque_parameter;
  std::vector<Call> calls;
  std::vector<uint32_t> wrappers;  // What its decorators put in its place.
  std::vector<uint32_t> bases;
  std::vector<Unresolved> unresolved;
  std::vector<Remark> remarks;  // The first of each kind.
};

struct CallGraph {
  std::vector<CallNode> nodes;  // Each follows its parent.
  std::vector<uint32_t> named;  // For each name that was asked for, its node or kNoNode.
  std::vector<std::string> notes;
};

// Solving stops after so many steps, and gives what it has found.
inline constexpr uint64_t kMaxSolvingSteps = uint64_t{1} << 29;

struct CallGraphInput {
  std::span<const Module> modules;
  std::span<python::flow::Flow> flows;  // For each file. They are used up.
  std::span<const std::string> native_modules;
  std::span<const std::string> names;  // Dotted names to look up, through re-exports and bases.
  uint64_t max_steps = kMaxSolvingSteps;
};

CallGraph FindCalls(const CallGraphInput& input);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CALLS_CALL_GRAPH_H_
