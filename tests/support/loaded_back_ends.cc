// The back ends as the server finds them.

#include "base/status.h"
#include "kernels/backends.h"
#include "tests/support/op_test.h"

namespace tercet {

std::vector<std::string> BackEnds() { return {"cpu", "sim", "gpu"}; }

absl::StatusOr<std::unique_ptr<Device>> OpenBackEnd(const std::string& name) {
  if (name == "cpu") return NewCpuDevice();
  ASSIGN_OR_RETURN(Gpus gpus, name == "sim" ? OpenSimulatedGpus() : OpenCudaGpus());
  return std::move(gpus.devices.front());
}

}  // namespace tercet
