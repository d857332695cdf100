// Compares many pairs of tensors, cut into segments, in one op.

#ifndef TERCET_KERNELS_OPS_COMPARE_TENSORS_H_
#define TERCET_KERNELS_OPS_COMPARE_TENSORS_H_

#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"
#include "kernels/ops/tolerance.h"

namespace tercet {

struct TensorSegment {
  const void* expected;  // [count], aligned for its type
  const void* actual;
  DType expected_type;
  DType actual_type;
  uint32_t count;
  uint64_t first_index;  // The index of element 0 within the whole tensor.
  Tolerance tolerance;
};

// What a comparison found. Merging gives the same result in any order.
struct Findings {
  struct Worst {
    double error;  // Negative if nothing differs.
    uint64_t index;

    // Of two equal errors, the one with the lower index wins.
    TERCET_HD void Merge(const Worst& other) {
      if (other.error > error || (other.error == error && other.index < index)) *this = other;
    }
  };

  TERCET_HD static Findings None() { return {0, 0, ~uint64_t{0}, {-1, 0}, {-1, 0}, {-1, 0}}; }

  TERCET_HD void Merge(const Findings& other) {
    mismatches += other.mismatches;
    tolerated += other.tolerated;
    if (other.first < first) first = other.first;
    absolute.Merge(other.absolute);
    relative.Merge(other.relative);
    ulps.Merge(other.ulps);
  }

  // Compares element `i` of `segment`, and records the outcome.
  TERCET_HD void Add(const TensorSegment& segment, uint32_t i) {
    const Scalar expected = LoadScalar(segment.expected, segment.expected_type, i);
    const Scalar actual = LoadScalar(segment.actual, segment.actual_type, i);
    const Agreement agreement = Judge(segment.tolerance, expected, actual);
    if (agreement == Agreement::kClose) ++tolerated;
    if (agreement != Agreement::kDiffers) return;
    const Errors errors = Measure(segment.tolerance, expected, actual);
    const uint64_t index = segment.first_index + i;
    Merge({1, 0, index, {errors.absolute, index}, {errors.relative, index}, {errors.ulps, index}});
  }

  uint64_t mismatches;
  uint64_t tolerated;  // Unequal, but within the tolerance.
  uint64_t first;      // The index of the first mismatch.
  Worst absolute;      // The mismatches with the largest error, by each measure.
  Worst relative;
  Worst ulps;
};

struct CompareTensors {
  const TensorSegment* segments;  // [count]
  int count;
  Findings* out;  // [count]
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_COMPARE_TENSORS_H_
