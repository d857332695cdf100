#include "engine/compare/tensor.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"

namespace tercet {
namespace {

constexpr size_t kMaxRank = 64;  // NumPy's.

std::string ListText(const std::vector<int64_t>& values) {
  return Cat("[", absl::StrJoin(values, ", "), "]");
}

std::string ValueText(Scalar scalar, DType type) {
  if (type == DType::kBool) return scalar.magnitude != 0 ? "true" : "false";
  return scalar.is_integer ? Cat(scalar.value < 0 ? "-" : "", scalar.magnitude)
                           : JsonNumber(scalar.value);
}

std::unique_ptr<Mismatch> MismatchAt(const Tensor& expected, const Tensor& actual, const Rule& rule,
                                     uint64_t index) {
  const Scalar e = LoadScalar(expected.data.data(), expected.type, index);
  const Scalar a = LoadScalar(actual.data.data(), actual.type, index);
  std::vector<int64_t> place(expected.shape.size());
  for (size_t axis = place.size(); axis-- > 0; index /= expected.shape[axis]) {
    place[axis] = static_cast<int64_t>(index % expected.shape[axis]);
  }
  return std::make_unique<Mismatch>(
      Mismatch{ListText(place), ValueText(e, expected.type), ValueText(a, actual.type),
               expected.type == DType::kBool ? "the values differ" : WhyNumbersDiffer(e, a),
               Measure(rule.tolerance, e, a)});
}

}  // namespace

absl::StatusOr<uint64_t> BytesNeeded(const Tensor& tensor) {
  if (tensor.type == DType::kUnknown) return Invalid("dtype is not set, or not known");
  if (tensor.shape.size() > kMaxRank)
    return Invalid("shape has ", tensor.shape.size(), " dimensions, over the limit of ", kMaxRank);
  uint64_t bytes = std::ranges::count(tensor.shape, 0) > 0 ? 0 : SizeOf(tensor.type);
  for (const int64_t size : tensor.shape) {
    if (size < 0) return Invalid("shape ", ListText(tensor.shape), " has a negative size");
    if (__builtin_mul_overflow(bytes, size, &bytes))
      return Invalid("shape ", ListText(tensor.shape), " is too large");
  }
  return bytes;
}

absl::Status Validate(const Tensor& tensor) {
  ASSIGN_OR_RETURN(const uint64_t bytes, BytesNeeded(tensor));
  if (bytes == tensor.data.size()) return absl::OkStatus();
  return Invalid("data has ", tensor.data.size(), " bytes, but shape ", ListText(tensor.shape),
                 " of ", NameOf(tensor.type), " needs ", bytes);
}

std::unique_ptr<Mismatch> FormMismatch(const Tensor& expected, const Tensor& actual,
                                       const Rule& rule) {
  if (expected.shape != actual.shape) {
    return std::make_unique<Mismatch>(Mismatch{
        "shape", ListText(expected.shape), ListText(actual.shape), "the shapes differ", {}});
  }
  const bool has_bool = expected.type == DType::kBool || actual.type == DType::kBool;
  if (expected.type == actual.type || (!rule.check_types && !has_bool)) return nullptr;
  return std::make_unique<Mismatch>(
      Mismatch{"dtype",
               JsonString(NameOf(expected.type)),
               JsonString(NameOf(actual.type)),
               has_bool ? "a bool is not a number" : "the dtypes differ",
               {}});
}

void Report(const Tensor& expected, const Tensor& actual, const Findings& findings,
            Comparison& comparison) {
  const Rule& rule = comparison.rule;
  comparison.compared = expected.count();
  comparison.mismatches = findings.mismatches;
  comparison.tolerated = findings.tolerated;
  if (findings.mismatches == 0) return;
  comparison.tolerable = (IsFloat(expected.type) || IsFloat(actual.type)) &&
                         findings.absolute.error < kInfinity && findings.absolute.error > 0;
  comparison.first = MismatchAt(expected, actual, rule, findings.first);
  comparison.worst_absolute = MismatchAt(expected, actual, rule, findings.absolute.index);
  comparison.worst_relative = MismatchAt(expected, actual, rule, findings.relative.index);
  comparison.worst_ulps = MismatchAt(expected, actual, rule, findings.ulps.index);
}

}  // namespace tercet
