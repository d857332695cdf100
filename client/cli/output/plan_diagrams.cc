#include "client/cli/output/plan_diagrams.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "client/cli/output/plan_text.h"

namespace tercet::cli {
namespace {

// A language's spelling of each part, for absl::Substitute.
struct Dialect {
  const char* head;
  const char* escape;  // Of the character whose code is $0.
  const char* box;     // $0 is its number, and $1 its name.
  const char* node;    // The same, and $2 is its colour.
  const char* box_end;
  const char* edge;
  const char* guessed_edge;
  const char* end;
};

std::string Draw(const v1::AnalyzePackageResponse& package, const Dialect& dialect) {
  // In the order of PortState.
  constexpr const char* kFills[] = {"#e8e8e8", "#e8e8e8", "#f4b0a8", "#f6dd9c", "#aadfb4"};
  const auto label = [&](std::string_view name) {
    std::string text;
    for (const char c : name) {
      // Mermaid would read a leading underscore as emphasis.
      const bool is_joint = c == '_' && !text.empty() && absl::ascii_isalnum(text.back());
      const bool is_plain =
          absl::ascii_isalnum(c) || c == '.' || is_joint || static_cast<unsigned char>(c) >= 0x80;
      text +=
          is_plain ? std::string(1, c) : absl::Substitute(dialect.escape, std::max<int>(c, ' '));
    }
    return text;
  };
  const auto& all = package.plan().definitions();
  std::map<int, std::vector<int>> by_module;
  for (int i = 0; i < all.size(); ++i) {
    if (HasWork(all[i]) || !all[i].callers().empty()) by_module[all[i].module()].push_back(i);
  }
  std::string text = dialect.head;
  for (const auto& [module, members] : by_module) {
    const std::string& name = package.modules(module).name();
    text += absl::Substitute(dialect.box, module, label(name));
    for (const int i : members) {
      const std::string_view full = all[i].name();
      text += absl::Substitute(
          dialect.node, i,
          full.size() > name.size() ? label(full.substr(name.size() + 1)) : "module body",
          kFills[std::min<int>(all[i].state(), 4)]);
    }
    text += dialect.box_end;
  }
  for (int i = 0; i < all.size(); ++i) {
    for (const int callee : all[i].calls())
      text += absl::Substitute(std::ranges::binary_search(all[i].guessed_calls(), callee)
                                   ? dialect.guessed_edge
                                   : dialect.edge,
                               i, callee);
  }
  return text + dialect.end;
}

}  // namespace

std::string PlanToDot(const v1::AnalyzePackageResponse& package) {
  return absl::StrReplaceAll(
      Draw(package, {"digraph plan {\n  rankdir=RL\n  node [shape=box, style=filled]\n", "&#$0;",
                     "  subgraph cluster_$0 {\n    label=\"$1\"\n",
                     "    n$0 [label=\"$1\", fillcolor=\"$2\"]\n", "  }\n", "  n$0 -> n$1\n",
                     "  n$0 -> n$1 [style=dashed]\n", "}\n"}),
      {{"&#95;", "_"}});
}

std::string PlanToMermaid(const v1::AnalyzePackageResponse& package) {
  return Draw(package, {"flowchart RL\n", "#$0;", "  subgraph m$0[\"$1\"]\n",
                        "    n$0[\"$1\"]\n    style n$0 fill:$2,color:#000\n", "  end\n",
                        "  n$0 --> n$1\n", "  n$0 -.-> n$1\n", ""});
}

}  // namespace tercet::cli
