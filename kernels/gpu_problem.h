// The reasons for which a GPU cannot be used, carried on an absl::Status.

#ifndef TERCET_KERNELS_GPU_PROBLEM_H_
#define TERCET_KERNELS_GPU_PROBLEM_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "base/status.h"

namespace tercet {

enum class GpuProblem : uint8_t {
  kNoDriver,
  kContainerWithoutGpu,
  kStubDriver,
  kOldDriver,
  kDriverMismatch,
  kNoFabricManager,
  kDevicesHidden,
  kNoDevice,
  kDeviceBusy,
  kCpuOnlyBuild,
  kNoCublas,
  kBackEndBroken,
  kNoMatchingCode,
  kGpuTooOld,
  kNoBFloat16,
  kTooLittleMemory,
  kWrongAnswer,
  kHung,
  kDeviceError,
};

inline constexpr char kGpuProblemKey[] = "tercet/gpu_problem";

inline absl::Status ProblemStatus(GpuProblem problem, std::string_view message) {
  absl::Status status = absl::FailedPreconditionError(ToAbsl(message));
  // This avoids Cord's constructor from std::string, which Clang and GCC mangle differently.
  const char code = static_cast<char>(problem);
  status.SetPayload(kGpuProblemKey, absl::Cord(absl::string_view(&code, 1)));
  return status;
}

struct Diagnosis {
  const char* label;  // For metrics and scripts, such as "no_driver".
  const char* fix;
};

// Gives a label and a remedy for any failure of a GPU.
Diagnosis Diagnose(const absl::Status& status);

}  // namespace tercet

#endif  // TERCET_KERNELS_GPU_PROBLEM_H_
