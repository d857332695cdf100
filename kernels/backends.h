// Opens devices. The CPU back end is linked in, and the CUDA back ends are shared libraries beside
// the program.

#ifndef TERCET_KERNELS_BACKENDS_H_
#define TERCET_KERNELS_BACKENDS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

// The CPU as a Device. Its streams run each op at once, on the calling thread.
std::unique_ptr<Device> NewCpuDevice();

// Every visible GPU. An error says why there is none, and Diagnose gives its fix.
// `root` stands for "/" in tests.
absl::StatusOr<Gpus> OpenCudaGpus(const std::string& root = "");

// The same CUDA sources, run on the host by the simulator.
absl::StatusOr<Gpus> OpenSimulatedGpus();

// What the CUDA back end was built for, such as "75-real;90"; empty if it is not installed.
std::string CudaArchitectures();

// The driver's version, such as 13000 for 13.0, or 0 unless OpenCudaGpus has found a driver.
int LoadedDriverVersion();

// "13.0" for 13000, and "" for 0.
std::string CudaVersionText(int version);

}  // namespace tercet

#endif  // TERCET_KERNELS_BACKENDS_H_
