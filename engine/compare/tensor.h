// The host's part in comparing tensors: validation before the kernel, and the report after it.

#ifndef TERCET_ENGINE_COMPARE_TENSOR_H_
#define TERCET_ENGINE_COMPARE_TENSOR_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/compare/comparison.h"
#include "kernels/ops/compare_tensors.h"

namespace tercet {

struct Tensor {
  uint64_t count() const { return data.size() / SizeOf(type); }

  DType type = DType::kUnknown;
  std::vector<int64_t> shape;  // Empty for a scalar.
  std::string data;            // Row-major and little-endian.
};

// The size that its type and its shape call for.
absl::StatusOr<uint64_t> BytesNeeded(const Tensor& tensor);
absl::Status Validate(const Tensor& tensor);

// The mismatch of shapes or types, if there is one. The elements are then not compared.
std::unique_ptr<Mismatch> FormMismatch(const Tensor& expected, const Tensor& actual,
                                       const Rule& rule);

// Fills `comparison`, whose rule must be set already, from the kernel's findings.
void Report(const Tensor& expected, const Tensor& actual, const Findings& findings,
            Comparison& comparison);

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_TENSOR_H_
