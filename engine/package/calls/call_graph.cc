// Runs each op on each value that reaches it, until nothing changes. It solves in three rounds:
// without the classes' members, to learn their bases; with them; and then with guesses where a
// receiver is still unknown.

#include "engine/package/calls/call_graph.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "engine/package/calls/members.h"
#include "engine/python/flow/known_functions.h"

namespace tercet::package {
namespace {

using python::Parameter;
using python::flow::Argument;
using python::flow::Concern;
using python::flow::kFixedVars;
using python::flow::kNothing;

constexpr Value kForeignValue = {Value::kFixed, python::flow::kForeign};
// A method of an unknown receiver is guessed if at most so many classes define it.
constexpr size_t kMaxGuesses = 8;

bool IsInstance(Value value) {
  return value.kind == Value::kInstance || value.kind == Value::kAnyInstance;
}
bool IsClass(Value value) { return value.kind == Value::kClass || value.kind == Value::kAnyClass; }
bool IsCall(const Op& op) { return op.kind == Op::kCall || op.kind == Op::kInspect; }
bool IsFixed(Value value, Var var) { return value.kind == Value::kFixed && value.index == var; }

class Solver {
 public:
  Solver(const CallGraphInput& input, CallGraph& graph)
      : input_(input),
        graph_(graph),
        program_(input, graph),
        sets_(program_.variables),
        members_(program_, sets_),
        found_(program_.ops.size()) {}

  void Run() {
    for (Var var = 1; var < kFixedVars; ++var) sets_.Add(var, {Value::kFixed, var});
    for (uint32_t index = 0; index < program_.ops.size(); ++index) Start(index);
    Propagate();
    members_.FixBases();
    knows_bases_ = true;
    for (const auto& [use, value] : std::exchange(waiting_, {})) Apply(use, value);
    Propagate();
    guessing_ = true;
    for (uint32_t index = 0; index < program_.ops.size(); ++index) {
      if (program_.ops[index].kind == Op::kGetAttr && !found_[index]) Guess(index);
    }
    if (sets_.steps() >= input_.max_steps)
      graph_.notes.push_back(Cat("following the calls stopped at its limit of ", input_.max_steps,
                                 " steps, so some are missing"));
    std::ranges::for_each(program_.ops, std::bind_front(&Solver::Conclude, this));
    for (uint32_t scope = 0; scope < program_.scopes.size(); ++scope) AddBases(scope);
    for (const python::flow::Remark& remark : program_.remarks)
      Note(remark.concern, remark.scope, remark.line);
    for (const std::string& name : input_.names) graph_.named.push_back(FindNode(name));
  }

 private:
  void Propagate() {
    sets_.Propagate(input_.max_steps, [this](Use use, Value value) { Apply(use, value); });
  }

  void Start(uint32_t index) {
    Checkpoint();
    const Op& op = program_.ops[index];
    const uint32_t unit = program_.scopes[op.scope].unit;
    switch (op.kind) {
      case Op::kCopy: return sets_.Copy(op.to, op.from);
      case Op::kModulo:
      case Op::kImportStar: return;
      case Op::kNewList:
      case Op::kNewDict: return sets_.Add(op.to, {Value::kContainer, index});
      case Op::kSuper:
        if (program_.scopes[op.index].node != kNoNode) sets_.Add(op.to, {Value::kSuper, op.index});
        return;
      case Op::kDefine: {
        const Program::Scope& scope = program_.scopes[op.index];
        if (scope.real == kNoNode) return sets_.Add(op.to, kForeignValue);
        return sets_.Add(
            op.to,
            {scope.kind == Program::Scope::kClass ? Value::kClass : Value::kFunction, scope.real});
      }
      case Op::kImport: {
        const uint32_t imported = program_.Imported(unit, op.name);
        return sets_.Add(op.to, imported != kNoNode ? Value{Value::kModule, imported}
                                                    : Value{Value::kForeignModule});
      }
      case Op::kFromStar: {
        const Var found = members_.OfStars(unit, op.name);
        return sets_.Copy(op.to, found != kNothing ? found : python::flow::kForeign);
      }
      default:
        if (op.kind != Op::kSpecial || members_.IsDefined(op.name))
          sets_.Watch(op.from, {Use::kRun, index});
    }
  }

  // Each variable is watched once for an op. Otherwise an object that is its own `__call__` would
  // never end.
  void Watch(Var var, Use::Kind kind, uint32_t index) {
    if (var != kNothing && watched_.emplace(var, index << 3 | kind).second)
      sets_.Watch(var, {kind, index});
  }

  void Apply(Use use, Value value) {
    const uint32_t index = use.target;
    const Op& op = program_.ops[index];
    const bool needs_bases =
        value.kind >= Value::kClass && value.kind <= Value::kSuper && op.kind <= Op::kSpecial;
    if (needs_bases && !knows_bases_) {
      // A base may be a class within a class.
      if (op.kind == Op::kGetAttr && value.kind == Value::kClass)
        Watch(program_.Member(value.index, op.name), Use::kBindToClass, index);
      if (use.kind == Use::kBindToClass) sets_.Add(op.to, value);
      waiting_.emplace_back(use, value);
      return;
    }
    switch (use.kind) {
      case Use::kRun: return RunOp(index, value);
      case Use::kBind:
      case Use::kBindToClass: return BindMember(index, value, use.kind == Use::kBind);
      case Use::kInvoke:
        if (value.kind == Value::kFunction)
          Enter(op, value.index, !program_.scopes[value.index].is_static,
                op.kind == Op::kSpecial ? op.from : kNothing);
        return;
      case Use::kAssign:
        if (value.kind == Value::kSetter) Enter(op, value.index, true, op.from);
        if (IsInstance(value)) Watch(members_.OfClass(value, set_), Use::kInvoke, index);
        return;
      default:
        if (value.kind <= Value::kBoundMethod) AddEdge(op, value.index);
    }
  }

  void RunOp(uint32_t index, Value value) {
    const Op& op = program_.ops[index];
    const auto give = [&](Value::Kind kind) { sets_.Add(op.to, {kind, value.index}); };
    const bool is_foreign = value == kForeignValue || value.kind == Value::kForeignModule;
    switch (op.kind) {
      case Op::kGetAttr: return GetAttribute(index, value);
      case Op::kSetAttr: return SetAttribute(index, value);
      case Op::kCall:
      case Op::kInspect:
      case Op::kCallBack: return Call(index, value);
      case Op::kGetPrefixed:
        if (!IsInstance(value) && !IsClass(value)) return;
        for (const Var member : members_.WithPrefix(value, op.name))
          Watch(member, IsClass(value) ? Use::kBindToClass : Use::kBind, index);
        return;
      case Op::kSpecial:
        if (IsInstance(value)) Watch(members_.OfClass(value, op.name), Use::kInvoke, index);
        return;
      case Op::kInstanceOf:
        if (IsClass(value)) return give(Value::kAnyInstance);
        if (is_foreign) return sets_.Add(op.to, kForeignValue);
        // A type alias holds instances already.
        if (value.kind == Value::kAnyInstance || value.kind == Value::kContainer ||
            value.kind == Value::kNative)
          give(value.kind);
        return;
      case Op::kClassOf:
        if (IsInstance(value))
          return give(value.kind == Value::kInstance ? Value::kClass : Value::kAnyClass);
        return sets_.Add(op.to, kForeignValue);
      case Op::kOnlyClasses:
        if (IsClass(value)) give(value.kind);
        return;
      case Op::kWrapper:
        if (value.kind <= Value::kAnyInstance &&
            (IsInstance(value) || !program_.scopes[value.index].decorated))
          give(value.kind);
        return;
      case Op::kGetter:
      case Op::kSetter:
        if (value.kind == Value::kFunction)
          give(op.kind == Op::kGetter ? Value::kGetter : Value::kSetter);
        return;
      default: return UseContainer(op, value);
    }
  }

  void UseContainer(const Op& op, Value value) {
    if (value.kind == Value::kNative) Note(Concern::kNativeExtension, op.scope, op.line);
    if (op.kind == Op::kSubscript && IsFixed(value, python::flow::kString))
      Note(Concern::kStringIndex, op.scope, op.line);
    if (value.kind != Value::kContainer) {
      if (value == kForeignValue || IsFixed(value, python::flow::kString)) sets_.Add(op.to, value);
      return;
    }
    // Besides a part for each constant key, a container has these.
    enum : Name { kAll = UINT32_MAX - 2, kKeys, kUnkeyed };
    const auto part = [&](Name name) {
      Var& var = parts_[{uint32_t{value.index}, name}];
      if (var == kNothing) var = sets_.NewVar();
      return var;
    };
    const bool is_dict = program_.ops[value.index].kind == Op::kNewDict;
    if (op.kind == Op::kStoreKey) {
      if (is_dict) sets_.Copy(part(kKeys), op.other);
    } else if (op.kind == Op::kStore) {
      sets_.Copy(part(op.name != 0 ? op.name : kUnkeyed), op.other);
      sets_.Copy(part(kAll), op.other);
    } else if (op.kind == Op::kItems || op.kind == Op::kLoop) {
      if (is_dict && op.kind == Op::kLoop) Note(Concern::kDictOrder, op.scope, op.line);
      sets_.Copy(op.to, part(is_dict ? kKeys : kAll));
    } else {
      sets_.Copy(op.to, part(op.name != 0 ? op.name : kAll));
      if (op.name != 0) sets_.Copy(op.to, part(kUnkeyed));
    }
  }

  void GetAttribute(uint32_t index, Value value) {
    const Op& op = program_.ops[index];
    if (value.kind == Value::kModule) {
      const Program::Unit& unit = program_.units[value.index];
      const Var member = members_.OfModule(value.index, op.name);
      const uint32_t inner = program_.FindUnit(JoinNames(unit.name, program_.Text(op.name)));
      sets_.Copy(op.to, member);
      if (inner != kNoNode) sets_.Add(op.to, {Value::kModule, inner});
      if (member == kNothing && inner == kNoNode)
        sets_.Add(op.to, {unit.is_native ? Value::kNative : Value::kForeignModule});
    } else if (value.kind >= Value::kClass && value.kind <= Value::kSuper) {
      const Var member = members_.OfClass(value, op.name);
      const Var field = value.kind != Value::kSuper ? members_.Field(value, op.name) : kNothing;
      Watch(member, IsClass(value) ? Use::kBindToClass : Use::kBind, index);
      sets_.Copy(op.to, field);
      if (member == kNothing && field == kNothing) {
        if (IsInstance(value)) Watch(members_.OfClass(value, getattr_), Use::kInvoke, index);
        // It may be inherited from outside.
        sets_.Add(op.to, members_.IsNative(value) ? Value{Value::kNative} : kForeignValue);
        if (value.kind != Value::kSuper) return;
      }
    } else {
      if (IsFixed(value, python::flow::kFancyRegex)) Note(Concern::kRegex, op.scope, op.line);
      const bool stays = value.kind == Value::kForeignModule || value.kind == Value::kNative;
      sets_.Add(op.to, stays ? value : kForeignValue);
      if (!stays) return;
    }
    found_[index] = true;
  }

  void BindMember(uint32_t index, Value member, bool through_instance) {
    const Op& op = program_.ops[index];
    if (member.kind == Value::kFunction) {
      const Program::Scope& function = program_.scopes[member.index];
      const bool is_new = function.name == new_;  // It is given its class explicitly.
      if (!function.is_static && !is_new && (through_instance || function.is_class_method))
        member.kind = Value::kBoundMethod;
    }
    if (member.kind == Value::kGetter && through_instance) Enter(op, member.index, true, op.from);
    if (IsInstance(member)) Watch(members_.OfClass(member, get_), Use::kInvoke, index);
    if (member.kind != Value::kGetter && member.kind != Value::kSetter) sets_.Add(op.to, member);
  }

  void SetAttribute(uint32_t index, Value value) {
    const Op& op = program_.ops[index];
    bool patches = value.kind == Value::kModule || value.kind == Value::kForeignModule;
    if (value.kind == Value::kModule) sets_.Copy(members_.OfModule(value.index, op.name), op.other);
    if (IsInstance(value) || IsClass(value)) members_.AssignField(value, op.name, op.other);
    if (IsInstance(value)) {
      Watch(members_.OfClass(value, op.name), Use::kAssign, index);
      Watch(members_.OfClass(value, setattr_), Use::kInvoke, index);
    } else if (value.kind == Value::kClass) {
      const auto is_function = [](Value one) { return one.kind == Value::kFunction; };
      patches = std::ranges::any_of(sets_[program_.Member(value.index, op.name)], is_function) ||
                program_.scopes[value.index].unit != program_.scopes[op.scope].unit;
    }
    // Where the owner came as an argument or a result, it may well be something else.
    if (patches && sets_[op.from].size() == 1) Note(Concern::kMonkeyPatch, op.scope, op.line);
  }

  void Call(uint32_t index, Value callee) {
    const Op& op = program_.ops[index];
    if (callee.kind <= Value::kBoundMethod)
      return Enter(op, callee.index, callee.kind == Value::kBoundMethod, op.other);
    if (IsClass(callee)) {
      if (members_.IsNative(callee)) Note(Concern::kNativeExtension, op.scope, op.line);
      sets_.Add(op.to, {callee.kind == Value::kClass ? Value::kInstance : Value::kAnyInstance,
                        callee.index});
      for (const Name method : {new_, init_, post_init_})
        Watch(members_.OfClass(callee, method), Use::kInvoke, index);
      return;
    }
    if (op.kind == Op::kCallBack) return;
    if (IsInstance(callee)) return Watch(members_.OfClass(callee, call_), Use::kInvoke, index);
    if (callee.kind == Value::kNative) Note(Concern::kNativeExtension, op.scope, op.line);
    sets_.Add(op.to, kForeignValue);
    if (op.kind == Op::kInspect) return;
    for (const Argument& argument : ArgumentsOf(op)) {
      if (argument.value >= kFixedVars) Watch(argument.value, Use::kCallBack, index);
    }
  }

  std::span<const Argument> ArgumentsOf(const Op& op) const {
    return std::span(program_.arguments).subspan(op.index, op.argument_count);
  }

  // Passes the op's arguments to the function, and its result back. `receiver` may be unknown.
  void Enter(const Op& op, uint32_t function, bool is_bound, Var receiver) {
    AddEdge(op, function);
    const Program::Scope& scope = program_.scopes[function];
    const Argument assigned[] = {{op.other}};
    const std::span<const Argument> arguments =
        op.kind == Op::kSetAttr ? assigned : ArgumentsOf(op);
    const auto pass = [&](const Program::Scope::Input& input, Var value) {
      if (input.takes_arguments) sets_.Copy(input.var, value);
      if (input.returned) sets_.Copy(op.to, value);
    };
    size_t next = 0;
    for (const Program::Scope::Input& input : scope.inputs) {
      Checkpoint(std::ssize(arguments));
      const auto has_positional = [&] {
        return next < arguments.size() && arguments[next].keyword == 0;
      };
      if (input.kind == Parameter::kVarPositional) {
        while (has_positional()) pass(input, arguments[next++].value);
      } else if (input.kind == Parameter::kVarKeyword) {
        continue;
      } else if (std::exchange(is_bound, false)) {
        if (input.returned) sets_.Copy(op.to, receiver != kNothing ? receiver : input.var);
      } else if (input.kind != Parameter::kKeywordOnly && has_positional()) {
        pass(input, arguments[next++].value);
      } else if (const auto named = std::ranges::find(arguments, input.name, &Argument::keyword);
                 named != arguments.end()) {
        pass(input, named->value);
      } else if (input.returned) {
        sets_.Copy(op.to, input.var);
      }
      is_bound = false;
    }
    sets_.Copy(op.to, scope.result);
  }

  // A lambda's calls are its function's, so a call of the lambda itself is no edge.
  void AddEdge(const Op& op, uint32_t function) {
    const uint32_t caller = program_.scopes[op.scope].node;
    const Program::Scope& callee = program_.scopes[function];
    if (caller != kNoNode && callee.kind != Program::Scope::kLambda &&
        edges_.emplace(caller, callee.node).second)
      graph_.nodes[caller].calls.push_back({callee.node, guessing_});
  }

  void Note(Concern concern, uint32_t scope, int line) {
    if (program_.scopes[scope].node == kNoNode) return;
    std::vector<CallNode::Remark>& remarks = graph_.nodes[program_.scopes[scope].node].remarks;
    const auto same = std::ranges::find(remarks, concern, &CallNode::Remark::concern);
    if (same == remarks.end()) return remarks.push_back({concern, line});
    same->line = std::min(same->line, line);
  }

  void Guess(uint32_t index) {
    const Op& op = program_.ops[index];
    const std::span<const uint32_t> definers = members_.Definers(op.name);
    if (const auto concern = python::flow::ConcernOfCall(Cat(".", program_.Text(op.name))))
      Note(*concern, op.scope, op.line);
    if (python::flow::IsCommonMethod(program_.Text(op.name)) ||
        (definers.empty() && !members_.IsAssigned(op.name))) {
      sets_.Add(op.to, kForeignValue);
    } else if (definers.size() <= 16 * kMaxGuesses) {
      const auto top = [&](uint32_t scope) {
        return program_.units[program_.scopes[scope].unit].top;
      };
      std::vector<uint32_t> near;
      std::ranges::copy_if(definers, std::back_inserter(near),
                           [&](uint32_t scope) { return top(scope) == top(op.scope); });
      // An attribute that is only read is most often plain data, of some other class.
      const bool is_called = index + 1 < program_.ops.size() &&
                             program_.ops[index + 1].from == op.to &&
                             IsCall(program_.ops[index + 1]);
      if (near.size() > (is_called ? kMaxGuesses : 1)) return;
      for (const uint32_t scope : near) Watch(program_.Member(scope, op.name), Use::kBind, index);
    }
    Propagate();
  }

  void Conclude(const Op& op) {
    if (program_.scopes[op.scope].node == kNoNode) return;
    CallNode& node = graph_.nodes[program_.scopes[op.scope].node];
    const std::span<const Value> values = sets_[op.from];
    if (IsCall(op)) {
      // A variable that is full may lack some callee.
      const bool is_cut = values.size() >= ValueSets::kMostFunctions ||
                          sets_[op.other].size() >= ValueSets::kMostObjects;
      if (values.empty() || is_cut)
        return node.unresolved.push_back({op.line, std::string(program_.Text(op.name))});
      ++node.resolved_calls;
    } else if (op.kind == Op::kModulo) {
      const auto formats = [](Value one) {
        return IsFixed(one, python::flow::kString) || IsInstance(one);
      };
      if (std::ranges::none_of(values, formats)) Note(Concern::kFloorDivision, op.scope, op.line);
    } else if (op.kind == Op::kWrapper && !sets_[op.other].empty() &&
               sets_[op.other][0].kind == Value::kFunction) {
      for (const Value wrapper : sets_[op.to]) {
        if (wrapper.kind == Value::kFunction)
          NodeOf(sets_[op.other][0].index).wrappers.push_back(program_.scopes[wrapper.index].node);
      }
    }
  }

  void AddBases(uint32_t index) {
    const Program::Scope& scope = program_.scopes[index];
    for (const Var var : scope.node != kNoNode ? std::span(scope.bases) : std::span<const Var>()) {
      for (const Value base : sets_[var]) {
        if (base.kind == Value::kClass)
          NodeOf(index).bases.push_back(program_.scopes[base.index].node);
        if (base.kind == Value::kNative) Note(Concern::kNativeExtension, index, scope.line);
      }
    }
  }

  CallNode& NodeOf(uint32_t scope) { return graph_.nodes[program_.scopes[scope].node]; }

  uint32_t FindNode(const std::string& dotted) {
    std::string_view module = ParentName(dotted);
    while (!module.empty() && program_.FindUnit(std::string(module)) == kNoNode)
      module = ParentName(module);
    if (module.empty()) return kNoNode;
    Value at = {Value::kModule, program_.FindUnit(std::string(module))};
    for (const absl::string_view part :
         absl::StrSplit(ToAbsl(std::string_view(dotted).substr(module.size() + 1)), '.')) {
      const Name name = program_.FindName(ToStd(part));
      const Var var = at.kind == Value::kModule
                          ? members_.OfModule(at.index, name)
                          : (IsClass(at) ? members_.OfClass(at, name) : kNothing);
      Propagate();
      // A definition of that very name is better than the wrapper that a decorator put around it.
      std::vector<Value> found;
      std::ranges::copy_if(sets_[var], std::back_inserter(found),
                           [](Value one) { return one.kind <= Value::kClass; });
      if (found.empty()) return kNoNode;
      at = *std::ranges::max_element(found, {}, [&](Value one) {
        return std::pair(program_.scopes[one.index].name == name,
                         program_.scopes[one.index].decorated);
      });
    }
    return program_.scopes[at.index].node;
  }

  const CallGraphInput& input_;
  CallGraph& graph_;
  Program program_;
  const Name init_ = program_.Intern("__init__");
  const Name new_ = program_.Intern("__new__");
  const Name post_init_ = program_.Intern("__post_init__");
  const Name call_ = program_.Intern("__call__");
  const Name get_ = program_.Intern("__get__");
  const Name set_ = program_.Intern("__set__");
  const Name getattr_ = program_.Intern("__getattr__");
  const Name setattr_ = program_.Intern("__setattr__");
  ValueSets sets_;
  Members members_;
  bool knows_bases_ = false;
  bool guessing_ = false;
  std::vector<std::pair<Use, Value>> waiting_;  // For the bases.
  std::vector<bool> found_;  // For each op, whether some receiver had the attribute.
  absl::flat_hash_set<std::pair<Var, uint32_t>> watched_;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> edges_;
  absl::flat_hash_map<std::pair<uint32_t, Name>, Var> parts_;
};

}  // namespace

CallGraph FindCalls(const CallGraphInput& input) {
  CallGraph graph;
  Solver(input, graph).Run();
  return graph;
}

}  // namespace tercet::package
