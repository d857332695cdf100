// What only a GPU can do: half-precision arithmetic, asynchronous copies, and tensor cores. The
// simulator has its own version of these functions.

#ifndef TERCET_KERNELS_CUDA_HARDWARE_H_
#define TERCET_KERNELS_CUDA_HARDWARE_H_

#include <cstdint>

#include "kernels/dtype.h"

#if TERCET_SIMULATED
#include "kernels/sim/hardware.h"
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace tercet::cuda {

__device__ inline float ToFloat(Half x) { return __half2float(__ushort_as_half(x.bits)); }
__device__ inline float ToFloat(BFloat x) { return __bfloat162float(__ushort_as_bfloat16(x.bits)); }
__device__ inline void Round(float x, Half& out) {
  out.bits = __half_as_ushort(__float2half_rn(x));
}
__device__ inline void Round(float x, BFloat& out) {
  out.bits = __bfloat16_as_ushort(__float2bfloat16_rn(x));
}

// A pair is two half-precision values in one word, with the first in its low bits.
template <typename T>
__device__ uint32_t RoundPair(float first, float second) {
  if constexpr (kTypeOf<T> == DType::kFloat16) {
    return BitCast<uint32_t>(__floats2half2_rn(first, second));
  } else {
    return BitCast<uint32_t>(__floats2bfloat162_rn(first, second));
  }
}

// a * b + c, for each value of the pairs.
template <typename T>
__device__ uint32_t MultiplyAddPairs(uint32_t a, uint32_t b, uint32_t c) {
  if constexpr (kTypeOf<T> == DType::kFloat16) {
    return BitCast<uint32_t>(
        __hfma2(BitCast<__half2>(a), BitCast<__half2>(b), BitCast<__half2>(c)));
  } else {
#if __CUDA_ARCH__ >= 800
    using Pair = __nv_bfloat162;
    c = BitCast<uint32_t>(__hfma2(BitCast<Pair>(a), BitCast<Pair>(b), BitCast<Pair>(c)));
#endif
    return c;
  }
}

// 2^x in one instruction, with a relative error of 2^-22. A subnormal result is 0.
__device__ inline float FastExp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Starts to copy 16 bytes to shared memory, or zeros unless `inside`. The thread may read them
// after AwaitCopies, and other threads after a barrier that follows it.
__device__ inline void CopyToShared(void* to, const void* from, bool inside) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<uint32_t>(__cvta_generic_to_shared(to))),
               "l"(from), "r"(inside ? 16 : 0)
               : "memory");
#else
  *static_cast<uint4*>(to) = inside ? *static_cast<const uint4*>(from) : uint4();
#endif
}

__device__ inline void AwaitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Reads mapped memory that the host may be changing.
__device__ inline int LoadFromHost(const int* address) {
  return *static_cast<const volatile int*>(address);
}

// These two are for the simulator's checks and counts.
__device__ inline void CheckAccess(const void* /*address*/, unsigned /*bytes*/) {}
inline void NameNextLaunch(const char* /*name*/) {}

// MultiplyAdd and LoadMatrices do nothing on a GPU that lacks their instruction. The start-up check
// then fails, and attention runs without tensor cores.

// sum[16 x 8] += a[16 x 16] * b[16 x 8], each spread over the warp as PTX's mma.m16n8k16 has it.
template <typename T>
__device__ void MultiplyAdd(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  if constexpr (kTypeOf<T> == DType::kFloat16) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
  } else {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
        "{%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
  }
#elif __CUDA_ARCH__ >= 750
  // Turing's instruction has an inner size of 8, not 16, and no bfloat16.
  if constexpr (kTypeOf<T> == DType::kFloat16) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
          "{%0,%1,%2,%3};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half == 0 ? b0 : b1));
    }
  }
#endif
}

// Loads four 8 x 8 matrices of 16-bit values from shared memory. Lane 8m + r gives
// row r of matrix m. In out[m], lane 4r + c gets elements 2c and 2c + 1 of row r,
// or with `kTransposed` of column r.
template <bool kTransposed>
__device__ void LoadMatrices(uint32_t (&out)[4], const void* row) {
#if __CUDA_ARCH__ >= 750
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(row));
  if constexpr (kTransposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
                 : "r"(address)
                 : "memory");
  }
#endif
}

}  // namespace tercet::cuda
#endif

#endif  // TERCET_KERNELS_CUDA_HARDWARE_H_
