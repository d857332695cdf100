#include "client/cli/output/plan_text.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/message_text.h"
#include "base/path_text.h"
#include "base/status.h"
#include "client/cli/output/items.h"
#include "client/cli/output/plan_json.h"
#include "client/cli/output/print.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

using v1::PlannedDefinition;

std::string Spaced(const std::string& label) { return absl::StrReplaceAll(label, {{"_", " "}}); }

bool IsCallable(const PlannedDefinition& one) { return one.kind() >= v1::PLANNED_KIND_FUNCTION; }

class PlanPrinter {
 public:
  PlanPrinter(const v1::AnalyzePackageResponse& package, bool all)
      : package_(package), plan_(package.plan()), all_(all) {}

  std::string Where(const PlannedDefinition& one, int line) const {
    return Cat(PathOf(package_.modules(one.module())), ":", line, ": ", UnescapePath(one.name()));
  }

  void Order() const {
    std::map<int, std::vector<std::string>> steps;
    for (const PlannedDefinition& one : plan_.definitions()) {
      if (HasWork(one)) steps[one.step()].push_back(Describe(one));
    }
    for (size_t shown = 0; const auto& [step, lines] : steps) {
      if (!all_ && shown++ == kShownSteps) {
        Print(Cat("... and ", Count(std::ssize(steps) - kShownSteps, "more step"),
                  "; --all lists them"));
        return Print("");
      }
      List(Cat("Step ", step, ": ", Count(std::ssize(lines), "definition")), lines);
    }
  }

  void Counterparts(const sources::Counterparts& counterparts) const {
    if (counterparts.empty()) return;
    Print("Likely counterparts in Rust");
    for (const auto& [index, hit] : counterparts) {
      const PlannedDefinition& one = plan_.definitions(index);
      const ItemLabel rust(hit.item());
      Print(Cat("  ", Where(one, one.line()), " -> ", rust.Place(), ": ", rust.name));
    }
    Print("");
  }

  void Concerns() const {
    std::vector<std::vector<std::string>> places(plan_.concern_kinds_size());
    std::vector<int> reach(places.size());
    for (int index = 0; const PlannedDefinition& one : plan_.definitions()) {
      for (const v1::Concern& concern : one.concerns()) {
        ++reach[concern.kind()];
        if (concern.origin() == index) places[concern.kind()].push_back(Where(one, concern.line()));
      }
      ++index;
    }
    for (size_t i = 0; const v1::ConcernKind& kind : plan_.concern_kinds()) {
      List(Cat(kind.is_blocker() ? "Blocker: " : "Hazard: ", Spaced(kind.name()), ", in ",
               Count(std::ssize(places[i]), "definition"), " and ",
               Count(reach[i] - std::ssize(places[i]), "caller"), ". ", kind.advice()),
           places[i]);
      ++i;
    }
  }

  void Imports() const {
    std::set<int> modules;
    for (const PlannedDefinition& one : plan_.definitions()) modules.insert(one.module());
    std::map<v1::ModuleOrigin, std::set<std::string>> outside;
    for (const int module : modules) {
      for (const v1::Dependency& on : package_.modules(module).dependencies()) {
        const bool whole = on.origin() == v1::MODULE_ORIGIN_NATIVE;
        if (on.origin() != v1::MODULE_ORIGIN_INTERNAL)
          outside[on.origin()].insert(UnescapePath(
              on.module().substr(0, whole ? std::string::npos : on.module().find('.'))));
      }
    }
    std::vector<std::string> lines;
    lines.reserve(outside.size());
    for (const auto& [origin, names] : outside)
      lines.push_back(Cat(Spaced(EnumLabel(origin)), ": ", absl::StrJoin(names, ", ")));
    List("Imports", lines);
    lines.clear();
    for (const v1::ImportCycle& cycle : plan_.import_cycles()) {
      constexpr const char* kHow[] = {"", "", " (only with imports in functions)",
                                      " (only under TYPE_CHECKING)"};
      std::vector<std::string> names;
      for (const int module : cycle.modules())
        names.push_back(UnescapePath(package_.modules(module).name()));
      if (!all_ && names.size() > kShownLines) {
        names.resize(kShownLines);
        names.push_back(Cat("and ", cycle.modules_size() - kShownLines, " more"));
      }
      lines.push_back(Cat(absl::StrJoin(names, ", "), kHow[std::min<int>(cycle.kind(), 3)]));
    }
    List("Import cycles", lines);
  }

  void Summary(const std::string& places) const {
    std::vector<std::string> unresolved;
    std::vector<std::string> ready;
    std::map<v1::PortState, int> states;
    int64_t resolved = 0;
    int64_t functions = 0;
    for (const PlannedDefinition& one : plan_.definitions()) {
      resolved += one.resolved_call_count();
      for (const v1::UnresolvedCall& call : one.unresolved_calls())
        unresolved.push_back(Cat(Where(one, call.line()), " calls ",
                                 call.name().empty() ? "an expression" : call.name()));
      if (one.ready()) ready.push_back(Describe(one));
      functions += IsCallable(one) ? 1 : 0;
      states[one.state()] += IsCallable(one) ? 1 : 0;
    }
    List(Cat("Unresolved: ", unresolved.size(), " of ",
             Count(resolved + std::ssize(unresolved), "call")),
         unresolved);
    List(Cat("Ready to port next: ", ready.size()), ready);
    std::vector<std::string> counts;
    counts.reserve(states.size());
    for (const auto& [state, count] : states) counts.push_back(Cat(count, " ", EnumLabel(state)));
    Print(Cat("Planned ", Count(functions, "function"), places, " in ",
              Count(plan_.definitions().rbegin()->step(), "step"), ": ",
              absl::StrJoin(counts, ", "), "."));
  }

  std::string Describe(const PlannedDefinition& one) const {
    std::string text =
        Cat(Where(one, one.line()), IsCallable(one) ? "" : Cat(" (", EnumLabel(one.kind()), ")"),
            ": ", Count(one.end_line() - one.line() + 1, "line"), ", ", one.branches(),
            one.branches() == 1 ? " branch, " : " branches, ", Count(one.callers_size(), "caller"));
    if (one.cycle() > 0) text += Cat(", in cycle ", one.cycle());
    if (one.state() != v1::PORT_STATE_UNPORTED) text += Cat("; ", EnumLabel(one.state()));
    if (one.measured_branches() > 0)
      text +=
          Cat(", ", one.reached_branches(), " of ", one.measured_branches(), " branches reached");
    std::vector<std::string> blockers;
    for (const v1::Concern& concern : one.concerns()) {
      if (const v1::ConcernKind& kind = plan_.concern_kinds(concern.kind()); kind.is_blocker())
        blockers.push_back(Spaced(kind.name()));
    }
    if (!blockers.empty()) text += Cat("; blocked by ", absl::StrJoin(blockers, ", "));
    return IsCallable(one) && !one.not_verifiable().empty()
               ? Cat(text, "; verify cannot drive it: ", one.not_verifiable())
               : text;
  }

 private:
  static constexpr int kShownLines = 8;
  static constexpr int kShownSteps = 8;

  void List(const std::string& heading, const std::vector<std::string>& lines) const {
    if (lines.empty()) return;
    Print(heading);
    const size_t shown = all_ || lines.size() <= kShownLines + 1 ? lines.size() : kShownLines;
    for (size_t i = 0; i < shown; ++i) Print("  " + lines[i]);
    if (shown < lines.size())
      Print(Cat("  ... and ", lines.size() - shown, " more; --all lists them"));
    Print("");
  }

  const v1::AnalyzePackageResponse& package_;
  const v1::Plan& plan_;
  const bool all_;
};

}  // namespace

bool HasWork(const PlannedDefinition& one) {
  return IsCallable(one) || !one.calls().empty() || !one.concerns().empty();
}

void PrintPlan(const v1::AnalyzePackageResponse& package, const sources::Counterparts& counterparts,
               bool all, const std::string& places) {
  const PlanPrinter printer(package, all);
  printer.Order();
  printer.Counterparts(counterparts);
  printer.Concerns();
  printer.Imports();
  printer.Summary(places);
}

void PrintNeighbours(const v1::AnalyzePackageResponse& package, bool callers) {
  const v1::Plan& plan = package.plan();
  const PlannedDefinition& focus = plan.definitions(plan.focus());
  const PlanPrinter printer(package, true);
  const auto& others = callers ? focus.callers() : focus.calls();
  for (const int index : others) {
    const PlannedDefinition& other = plan.definitions(index);
    const bool guessed = std::ranges::count((callers ? other : focus).guessed_calls(),
                                            callers ? plan.focus() : index) > 0;
    Print(Cat(printer.Where(other, other.line()), guessed ? " (a guess)" : ""));
  }
  std::vector<std::string> lines;
  for (const v1::UnresolvedCall& call : focus.unresolved_calls()) lines.push_back(Cat(call.line()));
  Print(Cat(UnescapePath(focus.name()), " has ",
            Count(others.size(), callers ? "caller" : "callee"), " in the package",
            callers || lines.empty()
                ? ""
                : Cat(", and unresolved calls on line ", absl::StrJoin(lines, ", ")),
            "."));
}

}  // namespace tercet::cli
