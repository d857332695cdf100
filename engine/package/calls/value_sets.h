// The values that each variable may hold, and who is to be told of new ones. It is the worklist of
// an inclusion-based points-to analysis (Andersen, 1994).

#ifndef TERCET_ENGINE_PACKAGE_CALLS_VALUE_SETS_H_
#define TERCET_ENGINE_PACKAGE_CALLS_VALUE_SETS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/checkpoint.h"
#include "engine/python/flow/flow.h"

namespace tercet::package {

struct Value {
  enum Kind : uint8_t {
    // `index` is a scope.
    kFunction,
    kBoundMethod,
    kGetter,
    kSetter,
    kClass,
    kAnyClass,  // The second stands for its subclasses too.
    kInstance,
    kAnyInstance,  // Likewise.
    kSuper,
    kModule,     // `index` is a unit.
    kContainer,  // `index` is the op that made it.
    kFixed,      // `index` is one of the fixed variables.
    kForeignModule,
    kNative,
  };

  bool operator==(const Value&) const = default;

  Kind kind : 4;
  uint32_t index : 28 = 0;
};

// What is done with each value of a variable.
struct Use {
  enum Kind : uint8_t {
    kCopy,  // `target` is a variable. For the rest it is an op.
    kRun,
    kBind,         // The value is a member that the op found through an instance.
    kBindToClass,  // Or through a class.
    kInvoke,       // It is a method that the op calls.
    kAssign,       // It is a member that the op assigns to.
    kCallBack,     // It is an argument that the op gives to an outside function.
  };

  Kind kind : 3;
  uint32_t target : 29;
};

class ValueSets {
 public:
  using Var = python::flow::Var;

  static constexpr size_t kMostFunctions = 512;
  static constexpr size_t kMostObjects = 48;
  static constexpr size_t kMostContainers = 12;

  explicit ValueSets(Var count) : cells_(count), links_(1) {}

  Var NewVar() {
    cells_.emplace_back();
    return static_cast<Var>(cells_.size() - 1);
  }
  // Until the next change.
  std::span<const Value> operator[](Var var) const { return cells_[var].values; }
  uint64_t steps() const { return steps_; }

  // A variable that very many values reach, such as a logger's argument, tells little. So it takes
  // only the first of them, which also keeps the time linear.
  void Add(Var var, Value value) {
    auto& values = cells_[var].values;
    const size_t most = value.kind <= Value::kBoundMethod
                            ? kMostFunctions
                            : (value.kind == Value::kContainer ? kMostContainers : kMostObjects);
    if (var == python::flow::kNothing || values.size() >= most) return;
    steps_ += values.size() / 16;
    if (std::ranges::find(values, value) != values.end()) return;
    if (cells_[var].told == values.size()) changed_.push_back(var);
    values.push_back(value);
  }

  void Copy(Var to, Var from) {
    if (to >= python::flow::kFixedVars && to != from) Watch(from, {Use::kCopy, to});
  }

  void Watch(Var var, Use use) {
    if (var == python::flow::kNothing) return;
    ++steps_;
    links_.push_back(
        {use, std::exchange(cells_[var].first_link, static_cast<uint32_t>(links_.size()))});
    for (uint32_t i = 0; i < cells_[var].told; ++i) Tell(use, cells_[var].values[i]);
  }

  // Calls `apply` for each new pair of a use and a value, until there is none or it has taken
  // `max_steps` in all.
  template <typename Apply>
  void Propagate(uint64_t max_steps, const Apply& apply) {
    while (steps_ < max_steps) {
      Checkpoint();
      if (!pending_.empty()) {
        const auto [use, value] = pending_.back();
        pending_.pop_back();
        apply(use, value);
      } else if (next_changed_ < changed_.size()) {
        TellAll(changed_[next_changed_++]);
      } else {
        changed_.clear();
        next_changed_ = 0;
        return;
      }
    }
  }

 private:
  struct Cell {
    absl::InlinedVector<Value, 4> values;
    uint32_t told = 0;  // How many of them its uses have had.
    uint32_t first_link = 0;
  };
  struct Link {
    Use use;
    uint32_t next;
  };

  void Tell(Use use, Value value) {
    ++steps_;
    if (use.kind == Use::kCopy) return Add(use.target, value);
    pending_.emplace_back(use, value);
  }

  void TellAll(Var var) {
    while (cells_[var].told < cells_[var].values.size()) {
      const Value value = cells_[var].values[cells_[var].told++];
      for (uint32_t link = cells_[var].first_link; link != 0; link = links_[link].next)
        Tell(links_[link].use, value);
    }
  }

  std::vector<Cell> cells_;
  std::vector<Link> links_;  // The first stands for none.
  std::vector<Var> changed_;
  size_t next_changed_ = 0;
  std::vector<std::pair<Use, Value>> pending_;
  uint64_t steps_ = 0;
};

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CALLS_VALUE_SETS_H_
