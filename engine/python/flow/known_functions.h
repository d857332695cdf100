// What is known of functions and modules outside the package.

#ifndef TERCET_ENGINE_PYTHON_FLOW_KNOWN_FUNCTIONS_H_
#define TERCET_ENGINE_PYTHON_FLOW_KNOWN_FUNCTIONS_H_

#include <optional>
#include <string_view>

#include "engine/python/flow/flow.h"

namespace tercet::python::flow {

// `path` is a function's dotted name, or a dot and the name of some outside object's method.
std::optional<Concern> ConcernOfCall(std::string_view path);

// Whether a regular expression has look-around, a back-reference or a conditional group.
bool NeedsBacktracking(std::string_view pattern);

// Whether strings, containers, files or patterns have a method of this name.
bool IsCommonMethod(std::string_view name);

// These take a top-level name, such as "os". The native ones are the well-known packages of
// compiled code.
bool IsStandardModule(std::string_view name);
bool IsNativeModule(std::string_view name);

}  // namespace tercet::python::flow

#endif  // TERCET_ENGINE_PYTHON_FLOW_KNOWN_FUNCTIONS_H_
