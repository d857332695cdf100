// Finds and opens the CUDA back ends, which are libraries beside the program.

#ifndef TERCET_KERNELS_BACKENDS_H_
#define TERCET_KERNELS_BACKENDS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

// The first GPU. An error says why there is none.
absl::StatusOr<std::unique_ptr<Device>> OpenCudaDevice();

// The same CUDA sources, run on the host by the simulator.
absl::StatusOr<std::unique_ptr<Device>> OpenSimulatedDevice();

// A short label for an error of OpenCudaDevice, such as "no_driver".
const char* FallbackLabel(const absl::Status& status);

}  // namespace tercet

#endif  // TERCET_KERNELS_BACKENDS_H_
