// `tercet pull`: fills the hub's cache, by loading each model as the server would.

#ifndef TERCET_SERVER_PULL_H_
#define TERCET_SERVER_PULL_H_

#include "server/flags.h"

namespace tercet {

// Prints what it did, and returns the exit code.
int RunPull(const Flags& flags);

}  // namespace tercet

#endif  // TERCET_SERVER_PULL_H_
