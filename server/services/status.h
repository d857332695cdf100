// What StatusService returns, for the /status route too.

#ifndef TERCET_SERVER_SERVICES_STATUS_H_
#define TERCET_SERVER_SERVICES_STATUS_H_

#include <string>

#include "engine/engine.h"

namespace tercet {

std::string StatusJson(const Engine& engine);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_STATUS_H_
