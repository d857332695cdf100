// The simulator, linked in so that it shares the test's sanitizer.

#include "base/status.h"
#include "tests/support/op_test.h"

namespace tercet {

extern "C" OpenGpusFunction TercetOpenGpus;

std::vector<std::string> BackEnds() { return {"sim"}; }

absl::StatusOr<std::unique_ptr<Device>> OpenBackEnd(const std::string& /*name*/) {
  absl::StatusOr<Gpus> gpus;
  TercetOpenGpus(&gpus);
  RETURN_IF_ERROR(gpus.status());
  return std::move(gpus->devices.front());
}

}  // namespace tercet
