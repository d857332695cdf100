// Marks code that is compiled for both the host and the GPU.

#ifndef TERCET_KERNELS_HOST_DEVICE_H_
#define TERCET_KERNELS_HOST_DEVICE_H_

#ifdef __CUDACC__
#define TERCET_HD __host__ __device__
// Marks a rule of the grammar. It is not inlined, since nvcc would take minutes to do that.
#define TERCET_RULE __host__ __device__ __noinline__
#else
#define TERCET_HD
#define TERCET_RULE
#endif

// Lets the host stop a long parse. A GPU's batch is short.
#if defined(__CUDACC__) || defined(TERCET_SIMULATED)
#define TERCET_CHECKPOINT()
#else
#include "base/checkpoint.h"
#define TERCET_CHECKPOINT() ::tercet::Checkpoint(4)
#endif

// Marks a small helper of the grammar, which the host's compiler would not inline in so large a
// translation unit.
#define TERCET_INLINE TERCET_HD inline __attribute__((always_inline))

#endif  // TERCET_KERNELS_HOST_DEVICE_H_
