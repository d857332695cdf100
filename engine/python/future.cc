#include "engine/python/future.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/literals.h"

namespace tercet::python {
namespace {

constexpr std::string_view kFeatures[] = {
    "absolute_import", "annotations",   "barry_as_FLUFL", "division",         "generator_stop",
    "generators",      "nested_scopes", "print_function", "unicode_literals", "with_statement"};

std::string NameOf(std::string_view text, const Node& identifier) {
  std::string name;
  AppendValue(text, {}, identifier, name);
  return name;
}

}  // namespace

std::optional<SyntaxError> CheckFutureImports(std::string_view text, std::span<const Node> nodes) {
  std::vector<size_t> statements;  // The module's, last first.
  for (size_t end = nodes.size() - 1; end > 0; end -= nodes[end - 1].size)
    statements.push_back(end - 1);
  const bool docstring = !statements.empty() && statements.back() == 1 &&
                         nodes[1].kind == NodeKind::kExpr &&
                         (nodes[0].tag == Tag::kStr || nodes[0].tag == Tag::kUStr);
  if (docstring) statements.pop_back();
  for (; !statements.empty() && nodes[statements.back()].kind == NodeKind::kImportFrom;
       statements.pop_back()) {
    const size_t size = nodes[statements.back()].size;
    const std::span<const Node> import = nodes.subspan(statements.back() + 1 - size, size);
    if (import[0].field != Field::kModule || NameOf(text, import[0]) != "__future__") break;
    for (const Node& node : import) {
      if (node.field != Field::kName) continue;
      const std::string name = NameOf(text, node);
      if (std::ranges::find(kFeatures, name) == std::end(kFeatures)) {
        return ErrorAt(text, node.begin,
                       Cat("future feature ", Utf8Prefix(name, 100), " is not defined"));
      }
    }
  }
  return std::nullopt;
}

}  // namespace tercet::python
