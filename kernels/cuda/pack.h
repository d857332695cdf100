// A Pack is a run of elements that are loaded or stored in one access, and computed on as floats.

#ifndef TERCET_KERNELS_CUDA_PACK_H_
#define TERCET_KERNELS_CUDA_PACK_H_

#include <type_traits>

#include "kernels/cuda/hardware.h"
#include "kernels/cuda/ops.h"

namespace tercet::cuda {

__device__ inline float ToFloat(float x) { return x; }
__device__ inline void Round(float x, float& out) { out = x; }

template <typename T, int kCount>
struct alignas(sizeof(T) * kCount) Pack {
  using Element = T;
  static constexpr int kSize = kCount;

  // `index` counts elements, and is a multiple of the size.
  __device__ static Pack Load(const void* data, size_t index) {
    const T* address = static_cast<const T*>(data) + index;
    CheckAccess(address, sizeof(Pack));
    return *reinterpret_cast<const Pack*>(address);
  }
  __device__ void Store(void* data, size_t index) const {
    T* address = static_cast<T*>(data) + index;
    CheckAccess(address, sizeof(Pack));
    *reinterpret_cast<Pack*>(address) = *this;
  }

  __device__ float operator[](int i) const { return ToFloat(elements[i]); }
  __device__ void Set(int i, float value) { Round(value, elements[i]); }

  T elements[kCount];
};

// Calls `use` with a value of the element type.
template <typename Use>
void WithElement(DType type, const Use& use) {
  if (type == DType::kFloat16) return use(Half());
  if (type == DType::kBFloat16) return use(BFloat());
  use(float());
}

// Calls `use` with a Pack of 16 bytes if rows of `width` elements divide evenly into those, and
// otherwise with a Pack of one element.
template <typename Use>
void WithPack(DType type, int width, const Use& use) {
  WithElement(type, [&](auto element) {
    using T = decltype(element);
    constexpr int kWide = 16 / sizeof(T);
    if (width % kWide == 0) {
      use(Pack<T, kWide>());
    } else {
      use(Pack<T, 1>());
    }
  });
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_PACK_H_
