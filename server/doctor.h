// `tercet doctor`: starts the engine as the server would, and says what is wrong with the GPU.

#ifndef TERCET_SERVER_DOCTOR_H_
#define TERCET_SERVER_DOCTOR_H_

#include "server/flags.h"

namespace tercet {

// Prints its report, and exits.
[[noreturn]] void RunDoctor(Flags flags);

}  // namespace tercet

#endif  // TERCET_SERVER_DOCTOR_H_
