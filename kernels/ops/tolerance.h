// When two numbers agree, and how far apart they are. One definition serves
// tensors on every device, and JSON.

#ifndef TERCET_KERNELS_OPS_TOLERANCE_H_
#define TERCET_KERNELS_OPS_TOLERANCE_H_

#include <cmath>
#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"

namespace tercet {

struct Tolerance {
  double relative = 0;
  double absolute = 0;
  uint64_t ulps = 0;       // A pair within this many units in the last place always agrees.
  bool symmetric = false;  // The formula of math.isclose, not that of numpy.
  bool nan_equal = true;
  bool signed_zeros_equal = true;
  bool of_integers = false;  // Otherwise two integers must be equal.
  DType ulp_format = DType::kFloat64;
  // numpy and torch round each step to the tensors' own format, which decides close cases.
  DType arithmetic = DType::kFloat64;
  DType constants = DType::kFloat64;  // The format to which they round `relative` and `absolute`.
};

enum class Agreement : uint8_t { kEqual, kClose, kDiffers };

inline constexpr double kInfinity = HUGE_VAL;

TERCET_HD constexpr int FractionBits(DType narrow) {
  return narrow == DType::kFloat32 ? 23 : (narrow == DType::kFloat16 ? 10 : 7);
}
TERCET_HD constexpr int LeastExponent(DType narrow) {
  return narrow == DType::kFloat16 ? -14 : -126;
}

// Rounds through float32, in which numpy and torch compute the narrower formats.
TERCET_HD inline double RoundTo(DType format, double value) {
  if (format == DType::kFloat64) return value;
  const double single = static_cast<float>(value);
  if (format == DType::kFloat32 || single == 0 || !(fabs(single) < kInfinity)) return single;
  const int exponent =
      ilogb(single) > LeastExponent(format) ? ilogb(single) : LeastExponent(format);
  const double step = ldexp(1.0, exponent - FractionBits(format));
  const double rounded = rint(single / step) * step;
  return fabs(rounded) < ldexp(1.0, 2 - LeastExponent(format)) ? rounded : rounded * kInfinity;
}

// The largest distance that is tolerated. As in numpy, the product is rounded before the sum, so no
// device may fuse them.
TERCET_HD inline double Bound(const Tolerance& tolerance, double expected, double actual) {
  if (tolerance.symmetric) {
    return fmax(tolerance.relative * fmax(fabs(expected), fabs(actual)), tolerance.absolute);
  }
  const double relative = RoundTo(tolerance.constants, tolerance.relative);
#ifdef __CUDA_ARCH__
  const double product = __dmul_rn(relative, fabs(expected));
#else
  const double product = relative * fabs(expected);
#endif
  return RoundTo(tolerance.arithmetic, RoundTo(tolerance.arithmetic, product) +
                                           RoundTo(tolerance.constants, tolerance.absolute));
}

// How many values of `format` lie between zero and the finite `magnitude`, to the nearest.
TERCET_HD inline uint64_t StepsFromZero(double magnitude, DType format) {
  const auto bits = BitCast<uint64_t>(magnitude);
  if (format == DType::kFloat64) return bits;
  const int fraction = FractionBits(format);
  const int least_exponent = LeastExponent(format);
  const uint64_t least_normal = static_cast<uint64_t>(1023 + least_exponent) << 52;
  if (bits < least_normal)
    return static_cast<uint64_t>(rint(ldexp(magnitude, fraction - least_exponent)));
  const int dropped = 52 - fraction;
  const uint64_t steps = bits - least_normal + (uint64_t{1} << 52);
  return (steps + (uint64_t{1} << (dropped - 1)) - 1 + ((steps >> dropped) & 1)) >> dropped;
}

TERCET_HD inline uint64_t UlpDistance(double a, double b, DType format) {
  const uint64_t x = StepsFromZero(fabs(a), format);
  const uint64_t y = StepsFromZero(fabs(b), format);
  if ((a < 0) != (b < 0)) return x + y;
  return x > y ? x - y : y - x;
}

// |a - b|. Whole numbers are subtracted before rounding, so it is 0 only if they are equal.
TERCET_HD inline double Distance(Scalar a, Scalar b) {
  const auto whole = [](Scalar& s) {
    const double size = fabs(s.value);
    if (!s.is_integer && size < 0x1p64 && size == floor(size))
      s = {s.value, true, static_cast<uint64_t>(size)};
    return s.is_integer;
  };
  if (!a.is_integer && !b.is_integer) return fabs(a.value - b.value);
  if ((a.value < 0) != (b.value < 0)) return fabs(a.value - b.value);
  if (whole(a) && whole(b)) {
    return static_cast<double>(a.magnitude > b.magnitude ? a.magnitude - b.magnitude
                                                         : b.magnitude - a.magnitude);
  }
  // The doubles can be equal here only if the integer was rounded up to 2^64.
  return a.value == b.value ? static_cast<double>(0 - (a.magnitude | b.magnitude))
                            : fabs(a.value - b.value);
}

// A step of an integer is 1.
TERCET_HD inline bool AreCloseIntegers(const Tolerance& tolerance, double expected, double actual,
                                       double distance) {
  return tolerance.of_integers && distance < kInfinity &&
         distance <= fmax(Bound(tolerance, expected, actual), static_cast<double>(tolerance.ulps));
}

TERCET_HD inline Agreement Judge(const Tolerance& tolerance, Scalar expected, Scalar actual) {
  const double e = expected.value;
  const double a = actual.value;
  const auto verdict = [](bool equal) { return equal ? Agreement::kEqual : Agreement::kDiffers; };
  if (e != e || a != a) return verdict(tolerance.nan_equal && e != e && a != a);
  if (fabs(e) == kInfinity || fabs(a) == kInfinity) return verdict(e == a);
  const double distance = Distance(expected, actual);
  if (distance == 0)
    return verdict(tolerance.signed_zeros_equal || BitCast<uint64_t>(e) == BitCast<uint64_t>(a));
  if (expected.is_integer && actual.is_integer)
    return AreCloseIntegers(tolerance, e, a, distance) ? Agreement::kClose : Agreement::kDiffers;
  const bool close =
      RoundTo(tolerance.arithmetic, distance) <= Bound(tolerance, e, a) ||
      (tolerance.ulps > 0 && UlpDistance(e, a, tolerance.ulp_format) <= tolerance.ulps);
  return close ? Agreement::kClose : Agreement::kDiffers;
}

// The errors of a pair that differs. All are infinite if either number is not finite.
struct Errors {
  double absolute;
  double relative;  // Relative to the expected value.
  double ulps;      // For two integers, their distance.
};

TERCET_HD inline Errors Measure(const Tolerance& tolerance, Scalar expected, Scalar actual) {
  if (!(fabs(expected.value) < kInfinity && fabs(actual.value) < kInfinity)) {
    return {kInfinity, kInfinity, kInfinity};
  }
  const double distance = Distance(expected, actual);
  return {
      distance, distance == 0 ? 0 : distance / fabs(expected.value),
      expected.is_integer && actual.is_integer
          ? distance
          : static_cast<double>(UlpDistance(expected.value, actual.value, tolerance.ulp_format))};
}

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_TOLERANCE_H_
