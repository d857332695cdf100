// Reads a .npy file as a tensor.

#ifndef TERCET_CLIENT_CLI_NPY_H_
#define TERCET_CLIENT_CLI_NPY_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/npy.h"
#include "tercet/v1/verify.pb.h"

namespace tercet::cli {

// Turns big-endian and Fortran-ordered data into the wire's order.
absl::StatusOr<v1::Tensor> ReadNpy(std::string bytes);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_NPY_H_
