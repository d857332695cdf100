#include "engine/package/calls/program.h"

#include <algorithm>

#include "base/checkpoint.h"
#include "base/status.h"
#include "engine/python/flow/known_functions.h"

namespace tercet::package {

namespace flow = python::flow;

Program::Program(const CallGraphInput& input, CallGraph& graph) : input_(input), graph_(graph) {
  Intern("");
  size_t op_count = 0;
  for (const flow::Flow& one : input.flows) op_count += one.ops.size();
  ops.reserve(op_count + op_count / 16);
  for (int index = 0; const Module& module : input.modules) {
    const uint32_t unit = AddUnit(module.name);
    units[unit].module = index++;
    units[unit].scope = static_cast<uint32_t>(scopes.size());
    // A stub with no source describes compiled code, and stands in for it.
    units[unit].is_native = module.path.empty();
    const int source = module.source_file >= 0 ? module.source_file : module.files[0];
    if (const int line = input.flows[source].too_deep_line; line > 0) {
      graph.notes.push_back(Cat(module.path, ":", line, ": an expression nests over ",
                                flow::kMaxExpressionDepth,
                                " deep, so some of its calls may be missing"));
    }
    AddFlow(unit, std::move(input.flows[source]), false);
    for (const int file : module.files) {
      if (file != source) AddFlow(unit, std::move(input.flows[file]), true);
    }
  }
  for (const std::string& name : input.native_modules) {
    const uint32_t unit = AddUnit(name);
    if (units[unit].scope == kNoNode) units[unit].is_native = true;
  }
  for (const Op& op : ops) {
    if (op.kind != Op::kImportStar) continue;
    const uint32_t unit = scopes[op.scope].unit;
    units[unit].stars.push_back(Imported(unit, op.name));
  }
}

Name Program::Intern(std::string_view text) {
  if (const auto found = names_.find(text); found != names_.end()) return found->second;
  const auto name = static_cast<Name>(texts_.size());
  names_.emplace(texts_.emplace_back(text), name);
  return name;
}

uint32_t Program::FindUnit(const std::string& name) const {
  const auto found = units_by_name_.find(name);
  return found != units_by_name_.end() ? found->second : kNoNode;
}

uint32_t Program::Imported(uint32_t importer, Name name) const {
  const Module& module = input_.modules[units[importer].module];
  const std::string_view text = Text(name);
  const std::string folder(module.is_package ? module.name : ParentName(module.name));
  if (const uint32_t unit = FindUnit(AbsoluteName(module, text)); unit != kNoNode) return unit;
  // A script's own folder is on its path.
  const uint32_t around = FindUnit(folder);
  const bool is_script = around != kNoNode && units[around].scope == kNoNode;
  return is_script && !flow::IsStandardModule(text) ? FindUnit(JoinNames(folder, text)) : kNoNode;
}

Var Program::Member(uint32_t scope, Name name) const {
  const auto found = members_.find(std::pair(scope, name));
  return found != members_.end() ? found->second : flow::kNothing;
}

uint32_t Program::AddUnit(const std::string& name) {
  const Name top = Intern(name.substr(0, name.find('.')));
  for (std::string_view at = name; !at.empty() && units_by_name_.emplace(at, units.size()).second;
       at = ParentName(at)) {
    units.push_back({std::string(at), top});
    Checkpoint();
  }
  return units_by_name_.try_emplace(name, 0).first->second;
}

void Program::AddFlow(uint32_t unit, flow::Flow flow, bool is_stub) {
  std::vector<Name> names;
  names.reserve(flow.names.size());
  for (const std::string& text : flow.names) names.push_back(Intern(text));
  const Var shift = variables - flow::kFixedVars;
  variables += flow.variables - flow::kFixedVars;
  const auto move = [&](Var& var) { var += var >= flow::kFixedVars ? shift : 0; };
  const auto first_scope = static_cast<uint32_t>(scopes.size());
  const auto first_argument = static_cast<uint32_t>(arguments.size());

  for (Op op : flow.ops) {
    Checkpoint();
    for (Var* var : {&op.to, &op.from, &op.other}) move(*var);
    op.scope += first_scope;
    op.name = names[op.name];
    op.index += op.kind == Op::kDefine || op.kind == Op::kSuper ? first_scope : first_argument;
    ops.push_back(op);
  }
  for (flow::Argument argument : flow.arguments) {
    move(argument.value);
    arguments.push_back({argument.value, names[argument.keyword]});
  }
  for (const flow::Remark& remark : flow.remarks)
    remarks.push_back({remark.concern, remark.scope + first_scope, remark.line});
  std::vector<std::string> full_names;
  for (flow::Scope& scope : flow.scopes) {
    Checkpoint();
    const auto index = static_cast<uint32_t>(scopes.size());
    scope.parent += first_scope;
    scope.name = names[scope.name];
    scope.opaque_parameter = names[scope.opaque_parameter];
    move(scope.result);
    std::ranges::for_each(scope.bases, move);
    for (flow::Scope::Input& input : scope.inputs) {
      move(input.var);
      input.name = names[input.name];
    }
    for (auto& [name, var] : scope.members) {
      move(var);
      name = names[name];
      if (!is_stub) members_[{index, name}] = var;
    }
    scopes.push_back({std::move(scope), unit, kNoNode, index});
    NameScope(index, full_names, first_scope, is_stub);
    if (is_stub && scopes[index].real != kNoNode) JoinStub(scopes[index]);
  }
}

void Program::NameScope(uint32_t index, std::vector<std::string>& names, uint32_t first,
                        bool is_stub) {
  Scope& scope = scopes[index];
  const Scope& parent = scopes[scope.parent];
  const bool is_module = scope.kind == Scope::kModule;
  names.push_back(is_module ? units[scope.unit].name
                            : JoinNames(names[scope.parent - first], Text(scope.name)));
  const auto found = scopes_by_name_.find(names.back());
  const uint32_t namesake =
      found != scopes_by_name_.end() && scope.kind != Scope::kLambda ? found->second : kNoNode;
  if (is_stub) {
    scope.real = namesake != kNoNode && scopes[namesake].kind == scope.kind ? namesake : kNoNode;
    return;
  }
  if (scope.kind == Scope::kLambda) {
    scope.node = parent.node;
  } else if (namesake != kNoNode) {
    scope.node = scopes[namesake].node;
  } else {
    scope.node = static_cast<uint32_t>(graph_.nodes.size());
    const CallNode::Kind function =
        parent.kind == Scope::kClass ? CallNode::kMethod : CallNode::kFunction;
    graph_.nodes.push_back({names.back(),
                            is_module ? CallNode::kModule
                                      : (scope.kind == Scope::kClass ? CallNode::kClass : function),
                            units[scope.unit].module, is_module ? kNoNode : parent.node, scope.line,
                            scope.end_line});
  }
  if (scope.kind != Scope::kLambda) scopes_by_name_[names.back()] = index;
  CallNode& node = graph_.nodes[scope.node];
  node.branches += scope.branches;
  if (node.module == units[scope.unit].module)
    node.end_line = std::max(node.end_line, scope.end_line);
  if (scope.opaque_parameter != 0) node.opaque_parameter = Text(scope.opaque_parameter);
  if (units[scope.unit].is_native)
    remarks.push_back({flow::Concern::kNativeExtension, index, scope.line});
}

void Program::JoinStub(const Scope& stub) {
  const Scope& source = scopes[stub.real];
  const auto copy = [&](Var to, Var from) {
    ops.push_back({Op::kCopy, stub.real, source.line, to, from});
  };
  copy(source.result, stub.result);
  for (size_t i = 0; i < std::min(stub.inputs.size(), source.inputs.size()); ++i) {
    if (stub.inputs[i].name == source.inputs[i].name)
      copy(source.inputs[i].var, stub.inputs[i].var);
  }
  for (const auto& [name, var] : stub.members)
    copy(members_.try_emplace({stub.real, name}, var).first->second, var);
}

}  // namespace tercet::package
