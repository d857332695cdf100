#include "engine/package/plan/import_cycles.h"

#include <algorithm>
#include <utility>

#include "engine/package/graph.h"

namespace tercet::package {

std::vector<ImportCycle> FindImportCycles(std::span<const Module> modules) {
  std::vector<ImportCycle> cycles;
  Graph imports(modules.size());
  std::vector<size_t> sizes(modules.size(), 1);  // Of each module's component so far.
  for (const ImportCycle::Kind kind :
       {ImportCycle::kOnImport, ImportCycle::kDeferred, ImportCycle::kTypeChecking}) {
    for (size_t i = 0; i < modules.size(); ++i) {
      for (const Dependency& on : modules[i].dependencies) {
        const auto own =
            on.deferred ? ImportCycle::kDeferred
                        : (on.type_checking ? ImportCycle::kTypeChecking : ImportCycle::kOnImport);
        if (on.internal && own == kind)
          imports[i].push_back(std::ranges::lower_bound(modules, on.module, {}, &Module::name) -
                               modules.begin());
      }
    }
    for (std::vector<uint32_t>& component : Components(imports)) {
      if (component.size() == sizes[component[0]]) continue;
      for (const uint32_t module : component) sizes[module] = component.size();
      std::ranges::sort(component);
      cycles.push_back({kind, std::move(component)});
    }
  }
  return cycles;
}

}  // namespace tercet::package
