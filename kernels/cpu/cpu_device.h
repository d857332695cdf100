// The CPU as a Device. Its streams run each op at once, on the calling thread.

#ifndef TERCET_KERNELS_CPU_CPU_DEVICE_H_
#define TERCET_KERNELS_CPU_CPU_DEVICE_H_

#include <memory>

#include "kernels/device.h"

namespace tercet {

std::unique_ptr<Device> NewCpuDevice();

}  // namespace tercet

#endif  // TERCET_KERNELS_CPU_CPU_DEVICE_H_
