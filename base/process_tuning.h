// What the programs set before they do anything else.

#ifndef TERCET_BASE_PROCESS_TUNING_H_
#define TERCET_BASE_PROCESS_TUNING_H_

#include "absl/synchronization/mutex.h"
#include "base/allocator.h"

namespace tercet {

inline void TuneProcess() {
  KeepFreedMemory();
  // Debian's Abseil has deadlock detection on, which makes each of gRPC's locks take a global lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace tercet

#endif  // TERCET_BASE_PROCESS_TUNING_H_
