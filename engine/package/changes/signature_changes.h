// What differs between two signatures of a function.

#ifndef TERCET_ENGINE_PACKAGE_CHANGES_SIGNATURE_CHANGES_H_
#define TERCET_ENGINE_PACKAGE_CHANGES_SIGNATURE_CHANGES_H_

#include <string>
#include <vector>

#include "engine/package/changes/changes.h"

namespace tercet::package {

// Whether both are given, and differ. A stub's `...` stands for any value.
bool ValuesDiffer(const std::string& before, const std::string& after);
bool TypesDiffer(const std::string& before, const std::string& after);

// Neither has a `self`.
void AddSignatureChanges(const std::string& name, const python::Signature& before,
                         const python::Signature& after, std::vector<ApiChange>& changes);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CHANGES_SIGNATURE_CHANGES_H_
