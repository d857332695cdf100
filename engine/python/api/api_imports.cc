#include "engine/python/api/api_imports.h"

#include <algorithm>
#include <string_view>

#include "base/utf8.h"
#include "engine/python/api/api_conditions.h"
#include "engine/python/api/api_text.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

using enum NodeKind;

ExportStep NameStep(const Syntax& syntax, const Node& node, ExportStep::Action action) {
  if (!IsString(node)) return {ExportStep::kUnknown, SourceOf(syntax, &node)};
  return {action, RepairUtf8(Utf8Prefix(ValueOf(syntax, node), 4096))};
}

}  // namespace

std::string ModuleOf(const Syntax& syntax, const Node& import_from) {
  const Node* dots = Child(import_from, Field::kLevel);
  const auto level = dots == nullptr ? 0 : std::ranges::count(syntax.Spelling(*dots), '.');
  return std::string(std::min<size_t>(level, 100), '.') +
         NameOf(syntax, import_from, Field::kModule);
}

std::vector<Import> FindImports(const Syntax& syntax, const LineTable& lines) {
  // From the last node back, so that each parent comes before its children.
  std::vector<Import> imports;
  size_t function_first = syntax.nodes.size();
  // The blocks that run only under TYPE_CHECKING, innermost last.
  std::vector<std::pair<uint32_t, uint32_t>> guards;
  for (size_t i = syntax.nodes.size(); i-- > 0;) {
    const Node& node = syntax.nodes[i];
    if (IsFunction(node)) function_first = std::min(function_first, i + 1 - node.size);
    if (node.kind == kIf) {
      const Node* last = Child(node, Field::kBody);
      const Node* test = Child(node, Field::kTest);
      const bool negated = test->tag == Tag::kNot;
      if (negated) --test;
      if (last != nullptr && IsTypeChecking(syntax, *test))
        guards.emplace_back(negated ? last->end : node.begin, negated ? node.end : last->end);
    }
    if (node.kind != kImport && node.kind != kImportFrom) continue;
    while (!guards.empty() && guards.back().first > node.begin) guards.pop_back();
    const bool guarded =
        std::ranges::any_of(std::span(guards).first(std::min<size_t>(guards.size(), 100)),
                            [&](const auto& guard) { return node.end <= guard.second; });
    const std::string module = node.kind == kImportFrom ? ModuleOf(syntax, node) : "";
    const std::vector<const Node*> aliases = Children(node, Field::kNames);
    for (auto alias = aliases.rbegin(); alias != aliases.rend(); ++alias) {
      const std::string name = NameOf(syntax, **alias);
      imports.push_back({module.empty() ? name : module, module.empty() ? "" : name,
                         lines.Line(node.begin), guarded,
                         i >= function_first || node.tag == Tag::kLazy});
    }
  }
  std::ranges::reverse(imports);
  return imports;
}

// It does not recurse, since a sum can have any length.
std::vector<ExportStep> ExportTracker::NamesIn(const Node& list) {
  std::vector<ExportStep> steps;
  for (std::vector<const Node*> stack = {&list}; !stack.empty();) {
    const Node& node = *stack.back();
    stack.pop_back();
    const std::vector<const Node*> children = Children(node);
    const std::string_view called =
        node.kind == kCall && children.size() == 2 ? syntax_.Spelling(*children[0]) : "";
    const auto known = node.kind == kName ? lists_.find(syntax_.Spelling(node)) : lists_.end();
    if (node.field == Field::kElts && node.kind != kStarred) {
      steps.push_back(NameStep(syntax_, node, ExportStep::kAdd));
    } else if (node.kind == kList || node.kind == kTuple || node.kind == kSet ||
               node.kind == kStarred ||
               (node.kind == kBinOp && (node.tag == Tag::kAdd || node.tag == Tag::kBitOr))) {
      stack.insert(stack.end(), children.rbegin(), children.rend());
    } else if (called == "list" || called == "tuple" || called == "set" || called == "sorted") {
      stack.push_back(children[1]);
    } else if (node.kind == kCall && children.size() == 1 && children[0]->kind == kAttribute &&
               NameOf(syntax_, *children[0], Field::kAttr) == "copy") {
      stack.push_back(Child(*children[0], Field::kValue));
    } else if (known != lists_.end() && budget_ >= std::ssize(known->second)) {
      budget_ -= std::ssize(known->second);
      std::ranges::copy_if(known->second, std::back_inserter(steps), [](const ExportStep& step) {
        return step.action != ExportStep::kClear;
      });
    } else {
      steps.push_back({node.kind == kAttribute ? ExportStep::kAddFrom : ExportStep::kUnknown,
                       SourceOf(syntax_, &node)});
    }
  }
  return steps;
}

void ExportTracker::AddCall(const Node& call) {
  const Node& function = *Child(call, Field::kFunc);
  const auto list = function.kind == kAttribute
                        ? lists_.find(syntax_.Spelling(*Child(function, Field::kValue)))
                        : lists_.end();
  if (list == lists_.end()) return;
  const std::string method = NameOf(syntax_, function, Field::kAttr);
  const Node* argument = Child(call, Field::kArgs);
  if (argument != nullptr && method == "extend") {
    std::ranges::move(NamesIn(*argument), std::back_inserter(list->second));
  } else if (argument != nullptr &&
             (method == "append" || method == "insert" || method == "remove")) {
    list->second.push_back(
        NameStep(syntax_, *argument, method == "remove" ? ExportStep::kRemove : ExportStep::kAdd));
  } else if (method != "sort" && method != "reverse") {
    list->second.push_back({ExportStep::kUnknown, SourceOf(syntax_, &call)});
  }
}

void ExportTracker::AddAssignment(const Node& statement, const Node& value, bool replaces) {
  for (const Node* target :
       Children(statement, statement.kind == kAssign ? Field::kTargets : Field::kTarget)) {
    if (target->kind != kName || (budget_ < 0 && target != &value - value.size)) continue;
    if (target != &value - value.size) budget_ -= value.size;
    std::vector<ExportStep> added = NamesIn(value);
    if (statement.kind == kAugAssign && statement.tag != Tag::kAdd && statement.tag != Tag::kBitOr)
      added = {{ExportStep::kUnknown, SourceOf(syntax_, &statement)}};
    std::vector<ExportStep>& list = lists_[syntax_.Spelling(*target)];
    if (replaces) list = {{ExportStep::kClear, ""}};
    std::ranges::move(added, std::back_inserter(list));
  }
}

std::vector<ExportStep> ExportTracker::Finish() && {
  std::vector<ExportStep>& steps = lists_["__all__"];
  if (!steps.empty() && !changer_.empty()) steps.push_back({ExportStep::kUnknown, changer_ + "()"});
  return std::move(steps);
}

void ExportTracker::Add(const Node& statement, bool conditional) {
  if (IsFunction(statement)) {
    const std::string_view text = syntax_.Spelling(statement);
    for (const std::string_view change : {" __all__.append(", " __all__.extend(", " __all__ +="}) {
      if (text.find(change) != std::string_view::npos) changer_ = NameOf(syntax_, statement);
    }
  } else if (statement.kind == kImportFrom) {
    for (const Node* alias : Children(statement, Field::kNames)) {
      if (syntax_.Spelling(*Child(*alias, Field::kName)) != "__all__") continue;
      lists_[syntax_.Spelling(alias[-1])] = {
          {ExportStep::kClear, ""}, {ExportStep::kAddImported, ModuleOf(syntax_, statement)}};
    }
  } else if (const Node* value = Child(statement, Field::kValue)) {
    if (statement.kind == kExpr && value->kind == kCall) {
      AddCall(*value);
    } else {
      AddAssignment(statement, *value, statement.kind != kAugAssign && !conditional);
    }
  }
}

}  // namespace tercet::python
