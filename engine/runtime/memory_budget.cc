#include "engine/runtime/memory_budget.h"

#include "base/status.h"

namespace tercet {

absl::Status MemoryLease::Resize(size_t bytes) {
  if (bytes <= bytes_) {
    Force(bytes);
    return absl::OkStatus();
  }
  const size_t limit = budget_.limit_;
  // The last sixteenth is kept for small requests, so that large ones cannot shut them out.
  const size_t room = bytes <= limit / 256 ? limit : limit - limit / 16;
  if (bytes > room) {
    return absl::ResourceExhaustedError(Cat("the request needs about ", bytes,
                                            " bytes of memory, and --max-in-flight-bytes is ",
                                            limit, "; send less at a time"));
  }
  size_t held = budget_.held_;
  do {
    if (held + (bytes - bytes_) > room) {
      budget_.shortage_ = true;
      return absl::UnavailableError(Cat("calls in flight hold ", held,
                                        " bytes of memory, and --max-in-flight-bytes is ", limit,
                                        "; try again in a second"));
    }
  } while (!budget_.held_.compare_exchange_weak(held, held + (bytes - bytes_)));
  bytes_ = bytes;
  return absl::OkStatus();
}

}  // namespace tercet
