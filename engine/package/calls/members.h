// Where Python looks for an attribute of a module, a class or an instance.

#ifndef TERCET_ENGINE_PACKAGE_CALLS_MEMBERS_H_
#define TERCET_ENGINE_PACKAGE_CALLS_MEMBERS_H_

#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/package/calls/program.h"
#include "engine/package/calls/value_sets.h"
#include "engine/package/graph.h"

namespace tercet::package {

// Each lookup gives a variable that has, or will have, the attribute's values; or kNothing.
class Members {
 public:
  Members(Program& program, ValueSets& sets);

  Var OfModule(uint32_t unit, Name name);
  Var OfStars(uint32_t unit, Name name);

  // Takes each class's bases from the values known so far. The lookups below need it.
  void FixBases();

  // Whether it derives from a class of a native module.
  bool IsNative(Value owner) const { return is_native_[owner.index]; }
  // What the class, or the instance's class, defines.
  Var OfClass(Value owner, Name name);
  // Those of them whose names start with `prefix`.
  std::vector<Var> WithPrefix(Value owner, Name prefix);
  // What is assigned to it from outside the class's body.
  Var Field(Value owner, Name name);
  void AssignField(Value owner, Name name, Var value);

  // The classes that define the name.
  std::span<const uint32_t> Definers(Name name) const { return definers_[name]; }
  bool IsDefined(Name name) const {
    return !definers_[name].empty() || !definers_[SubstituteOf(name)].empty();
  }
  bool IsAssigned(Name name) const { return is_assigned_[name]; }

 private:
  enum Table : uint8_t {
    kExact,
    kAny,
    kSuper,
    kOwnField,
    kFieldBelow,
    kExactField,
    kAnyField,
    kStars
  };

  // The special method that Python calls for want of this one, or 0.
  Name SubstituteOf(Name name) const;
  Var FirstIn(std::span<const uint32_t> order, Name name) const;
  Var Union(std::vector<Var> vars);
  Var Cell(Table table, uint32_t scope, Name name);

  Program& program_;
  ValueSets& sets_;
  Graph orders_;       // By scope.
  Graph descendants_;  // Likewise. A class is among its own.
  absl::flat_hash_map<Name, Name> substitutes_;
  Graph definers_;  // By name.
  std::vector<bool> is_assigned_;
  std::vector<bool> is_native_;  // By scope.
  absl::flat_hash_map<std::tuple<Table, uint32_t, Name>, Var> cells_;
};

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CALLS_MEMBERS_H_
