// Element types of tensors, and reading one element, on host or device.

#ifndef TERCET_KERNELS_DTYPE_H_
#define TERCET_KERNELS_DTYPE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/host_device.h"

namespace tercet {

// The values are those of tercet.v1.DataType.
enum class DType : uint8_t {
  kUnknown,
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
};

TERCET_HD constexpr bool IsFloat(DType type) { return type >= DType::kFloat16; }

TERCET_HD constexpr size_t SizeOf(DType type) {
  using enum DType;
  switch (type) {
    case kInt16:
    case kUint16:
    case kFloat16:
    case kBFloat16: return 2;
    case kInt32:
    case kUint32:
    case kFloat32: return 4;
    case kInt64:
    case kUint64:
    case kFloat64: return 8;
    default: return 1;
  }
}

constexpr const char* NameOf(DType type) {
  constexpr const char* kNames[] = {"unknown", "bool",     "int8",    "int16",  "int32",
                                    "int64",   "uint8",    "uint16",  "uint32", "uint64",
                                    "float16", "bfloat16", "float32", "float64"};
  return kNames[static_cast<int>(type)];
}

// std::bit_cast, which device code lacks.
template <typename To, typename From>
TERCET_HD To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(to));
  return to;
}

TERCET_HD inline float BFloat16ToFloat(uint16_t bits) {
  return BitCast<float>(uint32_t{bits} << 16);
}

TERCET_HD inline float Float16ToFloat(uint16_t bits) {
  const uint32_t magnitude = bits & 0x7FFFU;
  // Scaling moves the exponent's bias from 15 to 127, and makes subnormals normal.
  const uint32_t result = magnitude >= 0x7C00
                              ? 0x7F800000 | (magnitude << 13)
                              : BitCast<uint32_t>(BitCast<float>(magnitude << 13) * 0x1p112F);
  return BitCast<float>(result | ((bits & 0x8000U) << 16));
}

// These two round to the nearest value, with ties to even.
TERCET_HD inline uint16_t FloatToBFloat16(float value) {
  const auto bits = BitCast<uint32_t>(value);
  return static_cast<uint16_t>(value != value ? 0x7FFF
                                              : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

TERCET_HD inline uint16_t FloatToFloat16(float value) {
  const uint32_t size = BitCast<uint32_t>(value) & 0x7FFFFFFF;
  uint32_t bits = (size - 0x38000000 + 0xFFF + ((size >> 13) & 1)) >> 13;
  // Below 2^-14, adding 0.5 shifts the subnormal's bits to the bottom of the float.
  if (size < 0x38800000) bits = BitCast<uint32_t>(BitCast<float>(size) + 0.5F) - 0x3F000000;
  if (size >= 0x47800000) bits = size > 0x7F800000 ? 0x7FFF : 0x7C00;
  return static_cast<uint16_t>(bits | ((BitCast<uint32_t>(value) >> 16) & 0x8000));
}

// Writes floats as float32, float16 or bfloat16.
inline void ConvertFloats(const float* values, size_t count, DType type, void* out) {
  auto* narrow = static_cast<uint16_t*>(out);
  if (type == DType::kFloat16) {
    for (size_t i = 0; i < count; ++i) narrow[i] = FloatToFloat16(values[i]);
  } else if (type == DType::kBFloat16) {
    for (size_t i = 0; i < count; ++i) narrow[i] = FloatToBFloat16(values[i]);
  } else {
    memcpy(out, values, count * sizeof(float));
  }
}

// The half-precision types, for templates.
struct Half {
  uint16_t bits;
};
struct BFloat {
  uint16_t bits;
};
template <typename T>
inline constexpr DType kTypeOf = std::is_same_v<T, Half> ? DType::kFloat16 : DType::kBFloat16;

// One element of any type. An integer's exact magnitude is kept too, since a double cannot hold
// every 64-bit integer.
struct Scalar {
  double value;
  bool is_integer;
  uint64_t magnitude;  // The absolute value, if is_integer.
};

TERCET_HD inline Scalar FloatScalar(double value) { return {value, false, 0}; }
TERCET_HD inline Scalar UnsignedScalar(uint64_t value) {
  return {static_cast<double>(value), true, value};
}
TERCET_HD inline Scalar SignedScalar(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return {static_cast<double>(value), true, value < 0 ? 0 - bits : bits};
}

// `data` is aligned for its type. Any bool that is not 0 reads as 1.
TERCET_HD inline Scalar LoadScalar(const void* data, DType type, size_t i) {
  using enum DType;
  switch (type) {
    case kInt8: return SignedScalar(static_cast<const int8_t*>(data)[i]);
    case kInt16: return SignedScalar(static_cast<const int16_t*>(data)[i]);
    case kInt32: return SignedScalar(static_cast<const int32_t*>(data)[i]);
    case kInt64: return SignedScalar(static_cast<const int64_t*>(data)[i]);
    case kUint8: return UnsignedScalar(static_cast<const uint8_t*>(data)[i]);
    case kUint16: return UnsignedScalar(static_cast<const uint16_t*>(data)[i]);
    case kUint32: return UnsignedScalar(static_cast<const uint32_t*>(data)[i]);
    case kUint64: return UnsignedScalar(static_cast<const uint64_t*>(data)[i]);
    case kFloat16: return FloatScalar(Float16ToFloat(static_cast<const uint16_t*>(data)[i]));
    case kBFloat16: return FloatScalar(BFloat16ToFloat(static_cast<const uint16_t*>(data)[i]));
    case kFloat32: return FloatScalar(static_cast<const float*>(data)[i]);
    case kFloat64: return FloatScalar(static_cast<const double*>(data)[i]);
    default: return UnsignedScalar(static_cast<const uint8_t*>(data)[i] != 0 ? 1 : 0);
  }
}

}  // namespace tercet

#endif  // TERCET_KERNELS_DTYPE_H_
