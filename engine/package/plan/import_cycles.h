// Finds the modules that import one another.

#ifndef TERCET_ENGINE_PACKAGE_PLAN_IMPORT_CYCLES_H_
#define TERCET_ENGINE_PACKAGE_PLAN_IMPORT_CYCLES_H_

#include <span>
#include <vector>

#include "engine/package/plan/plan.h"

namespace tercet::package {

// `modules` are in order of name. A cycle that a later kind of import widens is listed again under
// that kind.
std::vector<ImportCycle> FindImportCycles(std::span<const Module> modules);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_PLAN_IMPORT_CYCLES_H_
