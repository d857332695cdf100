#include "engine/vectors/matrix.h"

#include "base/status.h"

namespace tercet {

absl::Status CheckDimensions(size_t dimensions) {
  if (dimensions >= 1 && dimensions <= kMaxDimensions) return absl::OkStatus();
  return Invalid("dimensions is ", static_cast<int64_t>(dimensions), ", but must be from 1 to ",
                 kMaxDimensions);
}

absl::Status CheckVector(std::string_view bytes, size_t dimensions) {
  if (bytes.size() % sizeof(float) != 0)
    return Invalid("the vector has ", bytes.size(),
                   " bytes, which is not a whole number of float32");
  if (bytes.size() != dimensions * sizeof(float))
    return Invalid("the vector has ", bytes.size() / sizeof(float), " dimensions, not ",
                   dimensions);
  const auto* values = reinterpret_cast<const float*>(bytes.data());
  if (std::isfinite(Dot(values, values, dimensions))) return absl::OkStatus();
  const float* bad =
      std::find_if(values, values + dimensions, [](float x) { return !std::isfinite(x); });
  return Invalid("the vector is not finite: element ", bad - values, " is ", *bad);
}

absl::Status Matrix::Check(std::string_view field) const {
  RETURN_IF_ERROR(Annotate(CheckDimensions(dimensions), field));
  const size_t size = dimensions * sizeof(float);
  if (bytes.size() % size != 0) {
    return Invalid(field, ": ", bytes.size(), " bytes are not a whole number of vectors of ",
                   dimensions, " float32");
  }
  for (size_t i = 0; i < rows(); ++i) {
    const absl::Status status =
        CheckVector(std::string_view(bytes).substr(i * size, size), dimensions);
    if (!status.ok()) return Annotate(status, Cat(field, "[", i, "]"));
  }
  return absl::OkStatus();
}

}  // namespace tercet
