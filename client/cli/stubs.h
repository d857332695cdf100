// Joins a module with its .pyi stub.

#ifndef TERCET_CLIENT_CLI_STUBS_H_
#define TERCET_CLIENT_CLI_STUBS_H_

#include "tercet/v1/python_api.pb.h"

namespace tercet::cli {

// The stub's kinds, signatures, annotations and `__all__` win. Docstrings, values and lines stay
// the source's, and what only one of them has is kept.
void MergeStub(v1::ModuleApi stub, v1::ModuleApi& source);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_STUBS_H_
