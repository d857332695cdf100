#include "engine/package/calls/members.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace tercet::package {
namespace {

using python::flow::kNothing;

// A protocol's method stands for those of its name in other classes, if there are at most so many.
constexpr size_t kMaxImplementations = 16;
constexpr size_t kMaxStarModules = 1000;

bool CoversSubclasses(Value owner) {
  return owner.kind == Value::kAnyClass || owner.kind == Value::kAnyInstance;
}

}  // namespace

Members::Members(Program& program, ValueSets& sets) : program_(program), sets_(sets) {
  constexpr std::pair<const char*, const char*> kSubstitutes[] = {{"__bool__", "__len__"},
                                                                  {"__str__", "__repr__"},
                                                                  {"__ne__", "__eq__"},
                                                                  {"__contains__", "__iter__"},
                                                                  {"__gt__", "__lt__"}};
  for (const auto& [wanted, other] : kSubstitutes)
    substitutes_[program.Intern(wanted)] = program.Intern(other);
  definers_.resize(program.name_count());
  is_assigned_.resize(program.name_count());
  for (uint32_t index = 0; index < program.scopes.size(); ++index) {
    const Program::Scope& scope = program.scopes[index];
    if (scope.kind != Program::Scope::kClass || scope.real == kNoNode) continue;
    for (const auto& [name, var] : scope.members) {
      if (program.Member(scope.real, name) == var) definers_[name].push_back(scope.real);
    }
  }
  for (const Op& op : program.ops) {
    if (op.kind == Op::kSetAttr) is_assigned_[op.name] = true;
  }
}

Var Members::OfModule(uint32_t unit, Name name) {
  const uint32_t scope = program_.units[unit].scope;
  const Var own = scope != kNoNode ? program_.Member(scope, name) : kNothing;
  return own != kNothing ? own : OfStars(unit, name);
}

Var Members::OfStars(uint32_t unit, Name name) {
  if (program_.units[unit].stars.empty()) return kNothing;
  if (const auto known = cells_.find(std::tuple(kStars, unit, name)); known != cells_.end())
    return known->second;
  std::vector<Var> found;
  std::vector<uint32_t> queue = {unit};
  absl::flat_hash_set<uint32_t> seen = {unit, kNoNode};
  for (size_t i = 0; i < std::min(queue.size(), kMaxStarModules); ++i) {
    for (const uint32_t star : program_.units[queue[i]].stars) {
      Checkpoint();
      if (!seen.insert(star).second) continue;
      const Program::Unit& from = program_.units[star];
      if (const Var own = from.scope != kNoNode ? program_.Member(from.scope, name) : kNothing) {
        found.push_back(own);
      } else {
        queue.push_back(star);
      }
    }
  }
  return cells_[{kStars, unit, name}] = Union(std::move(found));
}

void Members::FixBases() {
  Graph bases(program_.scopes.size());
  is_native_.resize(bases.size());
  for (uint32_t index = 0; index < bases.size(); ++index) {
    for (const Var base : program_.scopes[index].bases) {
      for (const Value value : sets_[base]) {
        if (value.kind == Value::kClass && value.index != index)
          bases[index].push_back(value.index);
        if (value.kind == Value::kNative) is_native_[index] = true;
      }
    }
  }
  orders_ = MethodOrders(bases);
  descendants_.resize(bases.size());
  for (uint32_t index = 0; index < bases.size(); ++index) {
    if (program_.scopes[index].kind != Program::Scope::kClass ||
        program_.scopes[index].node == kNoNode)
      continue;
    for (const uint32_t ancestor : orders_[index]) {
      descendants_[ancestor].push_back(index);
      if (is_native_[ancestor]) is_native_[index] = true;
    }
  }
}

Name Members::SubstituteOf(Name name) const {
  const auto found = substitutes_.find(name);
  return found != substitutes_.end() ? found->second : 0;
}

Var Members::FirstIn(std::span<const uint32_t> order, Name name) const {
  Checkpoint();
  for (const uint32_t scope : order) {
    if (const Var var = program_.Member(scope, name)) return var;
  }
  const Name substitute = SubstituteOf(name);
  return substitute != 0 ? FirstIn(order, substitute) : kNothing;
}

Var Members::Union(std::vector<Var> vars) {
  std::erase(vars, kNothing);
  std::ranges::sort(vars);
  vars.erase(std::ranges::unique(vars).begin(), vars.end());
  if (vars.size() <= 1) return vars.empty() ? kNothing : vars[0];
  const Var all = sets_.NewVar();
  for (const Var var : vars) sets_.Copy(all, var);
  return all;
}

Var Members::OfClass(Value owner, Name name) {
  const uint32_t index = owner.index;
  if (!IsDefined(name)) return kNothing;
  const Table table =
      owner.kind == Value::kSuper ? kSuper : (CoversSubclasses(owner) ? kAny : kExact);
  if (const auto known = cells_.find(std::tuple(table, index, name)); known != cells_.end())
    return known->second;
  std::vector<Var> found;
  for (const uint32_t actual :
       table == kExact ? std::span(&index, 1) : std::span<const uint32_t>(descendants_[index])) {
    std::span<const uint32_t> order = orders_[actual];
    if (table == kSuper) order = {std::ranges::find(order, index) + 1, order.end()};
    found.push_back(FirstIn(order, name));
  }
  if (table == kAny && program_.scopes[index].is_protocol &&
      program_.Member(index, name) != kNothing && definers_[name].size() <= kMaxImplementations) {
    for (const uint32_t other : definers_[name]) found.push_back(program_.Member(other, name));
  }
  return cells_[{table, index, name}] = Union(std::move(found));
}

std::vector<Var> Members::WithPrefix(Value owner, Name prefix) {
  std::vector<uint32_t> classes = orders_[owner.index];
  if (CoversSubclasses(owner))
    classes.insert(classes.end(), descendants_[owner.index].begin(),
                   descendants_[owner.index].end());
  std::vector<Var> found;
  for (const uint32_t scope : classes) {
    for (const auto& [name, var] : program_.scopes[scope].members) {
      Checkpoint();
      if (program_.Text(name).starts_with(program_.Text(prefix))) found.push_back(var);
    }
  }
  return found;
}

Var Members::Cell(Table table, uint32_t scope, Name name) {
  Var& var = cells_[{table, scope, name}];
  if (var == kNothing) var = sets_.NewVar();
  return var;
}

Var Members::Field(Value owner, Name name) {
  const uint32_t index = owner.index;
  if (!is_assigned_[name]) return kNothing;
  const Table table = CoversSubclasses(owner) ? kAnyField : kExactField;
  if (const auto known = cells_.find(std::tuple(table, index, name)); known != cells_.end())
    return known->second;
  std::vector<Var> found;
  for (const uint32_t scope : orders_[index]) found.push_back(Cell(kOwnField, scope, name));
  if (table == kAnyField && descendants_[index].size() > 1)
    found.push_back(Cell(kFieldBelow, index, name));
  return cells_[{table, index, name}] = Union(std::move(found));
}

void Members::AssignField(Value owner, Name name, Var value) {
  sets_.Copy(Cell(kOwnField, owner.index, name), value);
  for (const uint32_t scope : std::span(orders_[owner.index]).subspan(1))
    sets_.Copy(Cell(kFieldBelow, scope, name), value);
}

}  // namespace tercet::package
