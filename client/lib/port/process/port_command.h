// Starts a port that is a shell command.

#ifndef TERCET_CLIENT_LIB_PORT_PROCESS_PORT_COMMAND_H_
#define TERCET_CLIENT_LIB_PORT_PROCESS_PORT_COMMAND_H_

#include <memory>
#include <string>
#include <vector>

#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/process/process_pool.h"

namespace tercet::port {

// TERCET_REFERENCE tells it which module it stands for, since one program may port several.
std::unique_ptr<ProcessPool> StartCommand(const PortOptions& port, const RunLimits& limits);

// The functions that the port says it has. Empty if it does not say, or is no command.
std::vector<std::string> AnnouncedFunctions(PortOptions port, const RunLimits& limits);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_PROCESS_PORT_COMMAND_H_
