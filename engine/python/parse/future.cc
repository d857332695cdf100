#include "engine/python/parse/future.h"

#include <algorithm>
#include <string>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

constexpr std::string_view kFeatures[] = {
    "absolute_import", "annotations",   "barry_as_FLUFL", "division",         "generator_stop",
    "generators",      "nested_scopes", "print_function", "unicode_literals", "with_statement"};

// Whether the statement at `index` is in the module's own body.
bool IsTopLevel(std::span<const Node> nodes, size_t index) {
  size_t end = nodes.size() - 1;
  while (end > index + 1) end -= nodes[end - 1].size;
  return end == index + 1;
}

}  // namespace

std::optional<Problem> CheckFutureImports(const Syntax& syntax) {
  // A future import is the first statement or follows another, so only the file's start is
  // searched.
  const std::span<const Node> nodes = syntax.nodes;
  size_t at = nodes.size() > 2 && IsDocstring(nodes[1]) ? 2 : 0;
  while (nodes[at].field == Field::kModule && ValueOf(syntax, nodes[at]) == "__future__") {
    size_t end = at;
    while (nodes[end].kind != NodeKind::kImportFrom) ++end;
    for (const Node& node : nodes.subspan(at, end - at)) {
      if (node.field != Field::kName) continue;
      const std::string name = ValueOf(syntax, node);
      if (std::ranges::find(kFeatures, name) != std::end(kFeatures)) continue;
      if (!IsTopLevel(nodes, end)) return std::nullopt;
      return Problem{node.begin, Cat("future feature ", Utf8Prefix(name, 100), " is not defined")};
    }
    at = end + 1;
  }
  return std::nullopt;
}

}  // namespace tercet::python
