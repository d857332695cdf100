// Marks code that is compiled for both the host and the GPU.

#ifndef TERCET_KERNELS_HOST_DEVICE_H_
#define TERCET_KERNELS_HOST_DEVICE_H_

#ifdef __CUDACC__
#define TERCET_HD __host__ __device__
// For the rules of a grammar: nvcc takes minutes to inline them into each other.
#define TERCET_RULE __host__ __device__ __noinline__
#else
#define TERCET_HD
#define TERCET_RULE
#endif

// For small helpers of those rules, which the host's compiler stops inlining in so large a unit.
#define TERCET_INLINE TERCET_HD inline __attribute__((always_inline))

#endif  // TERCET_KERNELS_HOST_DEVICE_H_
