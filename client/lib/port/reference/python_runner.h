// Starts the Python package in client/lib/port/python, which serves a module's functions. Its
// sources are compiled into this library, so the user's interpreter needs nothing installed.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_

#include <span>
#include <string>
#include <vector>

#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

// The command with which the interpreter `python` serves the file at `path`.
std::vector<std::string> RunnerCommand(const std::string& python, const std::string& path);

// The line that the runner reads first: the types of those functions that are not skipped.
std::string RunnerPreamble(std::span<const v1::ReferenceFunction> functions);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_PYTHON_RUNNER_H_
