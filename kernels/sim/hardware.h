// The simulator's version of kernels/cuda/hardware.h.

#ifndef TERCET_KERNELS_SIM_HARDWARE_H_
#define TERCET_KERNELS_SIM_HARDWARE_H_

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/dtype.h"
#include "kernels/sim/counts.h"
#include "kernels/sim/warp.h"

namespace tercet::cuda {

inline float ToFloat(Half x) { return Float16ToFloat(x.bits); }
inline float ToFloat(BFloat x) { return BFloat16ToFloat(x.bits); }
inline void Round(float x, Half& out) { out.bits = FloatToFloat16(x); }
inline void Round(float x, BFloat& out) { out.bits = FloatToBFloat16(x); }

template <typename T>
uint32_t RoundPair(float first, float second) {
  T pair[2];
  Round(first, pair[0]);
  Round(second, pair[1]);
  return pair[0].bits | uint32_t{pair[1].bits} << 16;
}

template <typename T>
uint32_t MultiplyAddPairs(uint32_t a, uint32_t b, uint32_t c) {
  const auto at = [&](int shift) {
    const auto value = [&](uint32_t pair) {
      return ToFloat(T{static_cast<uint16_t>(pair >> shift)});
    };
    return value(a) * value(b) + value(c);
  };
  return RoundPair<T>(at(0), at(16));
}

inline float FastExp2(float x) { return x < -126 ? 0 : std::exp2(x); }

inline int LoadFromHost(const int* address) { return __atomic_load_n(address, __ATOMIC_RELAXED); }

inline void NameNextLaunch(const char* name) { sim::next_kernel = name; }

inline void CheckAccess(const void* address, unsigned bytes) {
  sim::NoteWork();
  if (reinterpret_cast<uintptr_t>(address) % bytes != 0)
    sim::Trap(cudaErrorMisalignedAddress, "a vector access is misaligned");
}

// Until the copy is awaited its place holds NaN, so that a read too soon shows.
inline void CopyToShared(void* to, const void* from, bool inside) {
  CheckAccess(to, 16);
  CheckAccess(from, 16);
  std::memset(to, 0xFF, 16);
  sim::PushCopy({to, inside ? from : nullptr});
}

inline void AwaitCopies() {
  for (sim::SharedCopy copy = sim::PopCopy(); copy.to != nullptr; copy = sim::PopCopy())
    copy.from != nullptr ? std::memcpy(copy.to, copy.from, 16) : std::memset(copy.to, 0, 16);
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
