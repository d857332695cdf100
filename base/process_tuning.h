// What the programs set before they do anything else.

#ifndef TERCET_BASE_PROCESS_TUNING_H_
#define TERCET_BASE_PROCESS_TUNING_H_

#include "absl/synchronization/mutex.h"
#include "base/allocator.h"

namespace tercet {

inline void TuneProcess() {
  KeepFreedMemory();
  // Debian's Abseil is built with this check on, and each of gRPC's locks then takes a global one.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace tercet

#endif  // TERCET_BASE_PROCESS_TUNING_H_
