// Reads NumPy's .npy format, versions 1 to 3.

#ifndef TERCET_CLIENT_CLI_NPY_H_
#define TERCET_CLIENT_CLI_NPY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tercet/v1/verify.pb.h"

namespace tercet::cli {

inline bool IsNpy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

// Turns big-endian and Fortran-ordered data into the wire's order.
absl::StatusOr<v1::Tensor> ReadNpy(std::string bytes);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_NPY_H_
