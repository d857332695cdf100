// The simulated machine, as the TERCET_SIM_* variables describe it. See
// docs/internals/simulator.md.

#ifndef TERCET_KERNELS_SIM_SETTINGS_H_
#define TERCET_KERNELS_SIM_SETTINGS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tercet::sim {

enum class ThreadOrder : uint8_t { kForward, kReverse, kShuffle };

int DeviceCount();
size_t DeviceMemoryBytes();
int Capability();
ThreadOrder Order();

bool Tf32IsForced();

// Whether the file that TERCET_SIM_FAULT_FILE names holds this word now. A second word limits the
// fault to the device with that number, or to the kernel with that name, as in "crash 1" or
// "skip Pool". The faults are crash, hang, no_memory, overstated_memory, wrong_product, wrong_mma,
// no_code, busy, old_driver, old_gpu, full_gpu, no_pools and skip.
bool FaultIs(std::string_view fault, std::string_view kernel = "");

// Whether the "wrong_mma" fault applies to the kernel that this thread is running.
extern thread_local constinit bool mma_is_broken;

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_SETTINGS_H_
