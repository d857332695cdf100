#include "engine/package/plan/plan.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/package/graph.h"
#include "engine/package/plan/concerns.h"
#include "engine/package/plan/import_cycles.h"

namespace tercet::package {
namespace {

constexpr size_t kShownNames = 8;

std::string_view OwnName(std::string_view name) { return name.substr(name.rfind('.') + 1); }

bool IsPrivateName(std::string_view name) { return name.starts_with('_') && !name.ends_with("__"); }

class Planner {
 public:
  Planner(CallGraph graph, const PlanOptions& options)
      : options_(options),
        named_(std::move(graph.named)),
        callees_(graph.nodes.size()),
        needs_(graph.nodes.size()) {
    plan_.notes = std::move(graph.notes);
    all_.reserve(graph.nodes.size());
    for (CallNode& node : graph.nodes) all_.push_back({std::move(node)});
    for (uint32_t i = 0; i < all_.size(); ++i) {
      Checkpoint();
      by_own_name_[OwnName(all_[i].name)].push_back(i);
      for (const CallNode::Call& call : all_[i].calls) {
        callees_[i].push_back(call.callee);
        all_[call.callee].callers.push_back(i);
        if (std::ranges::count(all_[call.callee].wrappers, i) == 0)
          needs_[i].push_back(call.callee);
      }
      std::ranges::copy(all_[i].wrappers, std::back_inserter(needs_[i]));
      std::ranges::copy(all_[i].bases, std::back_inserter(needs_[i]));
      if (all_[i].kind == CallNode::kMethod) needs_[i].push_back(all_[i].parent);
    }
  }

  // The names that the call graph is to look up, in the order in which Run takes them.
  static std::vector<std::string> NamesOf(const PlanOptions& options) {
    std::vector<std::string> names;
    names.reserve(options.outcomes.size() + options.entries.size() + 1);
    for (const PlanOptions::Outcome& outcome : options.outcomes)
      names.push_back(JoinNames(outcome.module, outcome.function));
    names.insert(names.end(), options.entries.begin(), options.entries.end());
    names.push_back(options.focus);
    return names;
  }

  absl::StatusOr<Plan> Run() && {
    CarryConcerns();
    for (PlannedDefinition& one : all_) one.not_verifiable = WhyNotVerifiable(one);
    AddOutcomes();
    Order();
    MarkReady();
    std::vector<uint32_t> entries;
    for (size_t i = options_.outcomes.size(); const std::string& name : options_.entries) {
      ASSIGN_OR_RETURN(entries.emplace_back(), Find(name, named_[i++]));
    }
    if (!options_.focus.empty()) {
      ASSIGN_OR_RETURN(plan_.focus, Find(options_.focus, named_.back()));
    }
    Keep(NeededBy(std::move(entries)));
    if (!options_.focus.empty() && plan_.focus == kNoNode)
      return Invalid("no entry needs ", options_.focus);
    return std::move(plan_);
  }

 private:
  // A name is a definition's own, or one that leads to it, or the end of just one's.
  absl::StatusOr<uint32_t> Find(const std::string& name, uint32_t looked_up) const {
    std::vector<uint32_t> found;
    const auto namesakes = by_own_name_.find(OwnName(name));
    for (size_t i = 0; namesakes != by_own_name_.end() && i < namesakes->second.size(); ++i) {
      Checkpoint();
      const uint32_t node = namesakes->second[i];
      // A package often takes over a function that has the name of its module.
      if (all_[node].name == name && (looked_up == kNoNode || all_[node].kind != CallNode::kModule))
        return node;
      if (all_[node].name.ends_with("." + name)) found.push_back(node);
    }
    if (looked_up != kNoNode) return looked_up;
    if (found.size() == 1) return found[0];
    if (found.empty())
      return absl::NotFoundError(Cat("no definition is named ", Utf8Prefix(name, 200)));
    std::vector<std::string> names;
    for (const uint32_t node : std::span(found).first(std::min(found.size(), kShownNames)))
      names.push_back(all_[node].name);
    return Invalid(found.size(), " definitions are named ", name, ": ", absl::StrJoin(names, ", "),
                   found.size() > kShownNames ? ", ..." : "");
  }

  // Each definition gets the nearest case of each kind among all that it needs.
  void CarryConcerns() {
    Graph needed_by(all_.size());
    for (uint32_t i = 0; i < all_.size(); ++i) {
      for (const uint32_t needed : needs_[i]) needed_by[needed].push_back(i);
    }
    for (int kind = 0; kind < python::flow::kConcerns; ++kind) {
      const auto concern = static_cast<python::flow::Concern>(kind);
      if (NeedsSystem(concern) && !options_.for_wasm) continue;
      std::vector<uint32_t> queue;
      for (uint32_t i = 0; i < all_.size(); ++i) {
        const auto own = std::ranges::find(all_[i].remarks, concern, &CallNode::Remark::concern);
        if (own == all_[i].remarks.end()) continue;
        all_[i].concerns.push_back({concern, own->line, i});
        queue.push_back(i);
      }
      for (size_t next = 0; next < queue.size(); ++next) {
        const PlannedDefinition& callee = all_[queue[next]];
        for (const uint32_t caller : needed_by[queue[next]]) {
          Checkpoint();
          std::vector<PlannedDefinition::Concern>& concerns = all_[caller].concerns;
          if (!concerns.empty() && concerns.back().concern == concern) continue;
          concerns.push_back(callee.concerns.back());
          queue.push_back(caller);
        }
      }
    }
  }

  std::string WhyNotVerifiable(const PlannedDefinition& one) const {
    using enum python::flow::Concern;
    if (one.kind == CallNode::kModule) return "it is a module's body, which runs on import";
    if (one.kind == CallNode::kClass)
      return "it is a class's body; its methods are verified one by one";
    bool is_private = false;
    for (const PlannedDefinition* at = &one; at->kind != CallNode::kModule;
         at = &all_[at->parent]) {
      if (at != &one && at->kind != CallNode::kClass)
        return "it is inside a function, so only that function reaches it";
      is_private = is_private || IsPrivateName(OwnName(at->name));
    }
    if (is_private) return "it is private, so only its callers reach it";
    if (!one.opaque_parameter.empty())
      return Cat("no input can be made for its parameter ", one.opaque_parameter);
    for (const auto& [concern, line] : one.remarks) {
      if (concern == kFiles || concern == kSockets || concern == kProcesses)
        return Cat("it uses ", kConcernTexts[static_cast<int>(concern)].name, " on line ", line,
                   ", which generated inputs must not steer");
    }
    return "";
  }

  void AddOutcomes() {
    std::vector<std::string> lost;
    for (size_t i = 0; const PlanOptions::Outcome& outcome : options_.outcomes) {
      const std::string name = JoinNames(outcome.module, outcome.function);
      const absl::StatusOr<uint32_t> node = Find(name, named_[i++]);
      if (!node.ok()) {
        lost.push_back(name);
        continue;
      }
      all_[*node].progress = outcome.progress;
      // If a class agrees, so does its constructor.
      const absl::StatusOr<uint32_t> init = Find(all_[*node].name + ".__init__", kNoNode);
      if (init.ok() && outcome.progress.state == PortState::kChecked &&
          all_[*init].progress.state == PortState::kUnported)
        all_[*init].progress = outcome.progress;
    }
    if (lost.empty()) return;
    const size_t count = lost.size();
    lost.resize(std::min(count, kShownNames));
    plan_.notes.push_back(Cat(
        count, count == 1 ? " result of verify matches" : " results of verify match",
        " no single definition: ", absl::StrJoin(lost, ", "), count > kShownNames ? ", ..." : ""));
  }

  void Order() {
    int cycles = 0;
    for (const std::vector<uint32_t>& component : Components(callees_)) {
      int step = 1;  // The component's own members still have step 0.
      for (const uint32_t node : component) {
        for (const uint32_t callee : callees_[node]) step = std::max(step, all_[callee].step + 1);
      }
      cycles += component.size() > 1 ? 1 : 0;
      for (const uint32_t node : component) {
        all_[node].step = step;
        all_[node].cycle = component.size() > 1 ? cycles : 0;
      }
    }
  }

  // One that verify cannot drive is ported with its callers, so it holds them up only for its own
  // callees.
  void MarkReady() {
    std::vector<bool> is_waiting(all_.size());
    const auto is_checked = [&](uint32_t node) {
      return all_[node].progress.state == PortState::kChecked;
    };
    for (const std::vector<uint32_t>& component : Components(needs_)) {
      const bool is_free = std::ranges::all_of(component, [&](uint32_t node) {
        return std::ranges::none_of(needs_[node],
                                    [&](uint32_t needed) { return is_waiting[needed]; });
      });
      const bool is_done = std::ranges::all_of(component, [&](uint32_t node) {
        return is_checked(node) || !all_[node].not_verifiable.empty();
      });
      for (const uint32_t node : component) {
        PlannedDefinition& one = all_[node];
        one.ready =
            is_free && one.not_verifiable.empty() && one.progress.state == PortState::kUnported;
        is_waiting[node] = !is_checked(node) && !(is_free && is_done);
      }
    }
  }

  // With no entry, all. A module or a class brings what is inside it.
  std::vector<bool> NeededBy(std::vector<uint32_t> queue) const {
    std::vector<bool> needed(all_.size(), queue.empty());
    for (const uint32_t entry : queue) needed[entry] = true;
    for (uint32_t i = 0; i < all_.size(); ++i) {
      if (needed[i] || all_[i].parent == kNoNode || !needed[all_[i].parent]) continue;
      const CallNode::Kind around = all_[all_[i].parent].kind;
      needed[i] = around == CallNode::kModule || around == CallNode::kClass;
      if (needed[i]) queue.push_back(i);
    }
    for (size_t next = 0; next < queue.size(); ++next) {
      for (const uint32_t callee : needs_[queue[next]]) {
        if (!needed[callee]) queue.push_back(callee);
        needed[callee] = true;
      }
    }
    return needed;
  }

  // Moves the kept definitions into the plan, in their order.
  void Keep(const std::vector<bool>& kept) {
    std::vector<uint32_t> order(all_.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](uint32_t node) { return !kept[node]; });
    std::ranges::stable_sort(
        order, {}, [&](uint32_t node) { return std::pair(all_[node].step, all_[node].cycle); });
    std::vector<uint32_t> places(all_.size(), kNoNode);
    for (uint32_t i = 0; i < order.size(); ++i) places[order[i]] = i;
    by_own_name_.clear();
    plan_.definitions.reserve(order.size());
    for (const uint32_t node : order) {
      Checkpoint();
      PlannedDefinition& one = plan_.definitions.emplace_back(std::move(all_[node]));
      if (one.parent != kNoNode) one.parent = places[one.parent];
      for (CallNode::Call& call : one.calls) call.callee = places[call.callee];
      for (PlannedDefinition::Concern& concern : one.concerns)
        concern.origin = places[concern.origin];
      for (uint32_t& caller : one.callers) caller = places[caller];
      std::erase(one.callers, kNoNode);
      std::erase_if(one.calls, [](const CallNode::Call& call) { return call.callee == kNoNode; });
      std::ranges::sort(one.calls, {}, &CallNode::Call::callee);
      std::ranges::sort(one.callers);
    }
    if (plan_.focus != kNoNode) plan_.focus = places[plan_.focus];
  }

  const PlanOptions& options_;
  const std::vector<uint32_t> named_;
  std::vector<PlannedDefinition> all_;
  Graph callees_;
  // What each needs in order to work. A wrapper does not need all that it wraps, but those need it,
  // and a method needs its class.
  Graph needs_;
  absl::flat_hash_map<std::string_view, std::vector<uint32_t>> by_own_name_;
  Plan plan_;
};

}  // namespace

absl::StatusOr<Plan> MakePlan(CallGraphInput input, const PlanOptions& options) {
  const std::vector<std::string> names = Planner::NamesOf(options);
  input.names = names;
  ASSIGN_OR_RETURN(Plan plan, Planner(FindCalls(input), options).Run());
  plan.import_cycles = FindImportCycles(input.modules);
  return plan;
}

}  // namespace tercet::package
