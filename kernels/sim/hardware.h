// The simulator's version of kernels/cuda/hardware.h.

#ifndef TERCET_KERNELS_SIM_HARDWARE_H_
#define TERCET_KERNELS_SIM_HARDWARE_H_

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/sim/warp.h"

namespace tercet::cuda {

inline float ToFloat(Half x) { return Float16ToFloat(x.bits); }
inline float ToFloat(BFloat x) { return BFloat16ToFloat(x.bits); }
inline void Round(float x, Half& out) { out.bits = FloatToFloat16(x); }
inline void Round(float x, BFloat& out) { out.bits = FloatToBFloat16(x); }

inline void CheckAccess(const void* address, unsigned bytes) {
  if (reinterpret_cast<uintptr_t>(address) % bytes != 0)
    sim::Trap(cudaErrorMisalignedAddress, "a vector access is misaligned");
}

template <typename T>
void MultiplyAdd(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  sim::MultiplyAdd(kTypeOf<T>, sum, {a[0], a[1], a[2], a[3], b0, b1});
}

// The row is read here, where the sanitizers see it.
template <bool kTransposed>
void LoadMatrices(uint32_t (&out)[4], const void* row) {
  CheckAccess(row, 16);
  const auto* words = static_cast<const uint32_t*>(row);
  sim::LoadMatrices(kTransposed, out, {words[0], words[1], words[2], words[3]});
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_SIM_HARDWARE_H_
