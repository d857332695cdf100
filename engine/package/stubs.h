// Joins a module with its .pyi stub.

#ifndef TERCET_ENGINE_PACKAGE_STUBS_H_
#define TERCET_ENGINE_PACKAGE_STUBS_H_

#include "engine/python/api/api.h"

namespace tercet::package {

// The stub's kinds, signatures, annotations and `__all__` win. Docstrings, values and lines stay
// the source's, and what only one of them has is kept.
void MergeStub(python::ModuleApi stub, python::ModuleApi& source);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_STUBS_H_
