#include "kernels/backends.h"

#include <dlfcn.h>
#include <unistd.h>

#include <string>

#include "base/file.h"
#include "base/status.h"

namespace tercet {
namespace {

// A back end is never unloaded: CUDA's runtime keeps threads of its own.
absl::StatusOr<std::unique_ptr<Device>> OpenBackEnd(const char* file, const char* if_missing) {
  const std::string path = Cat(ProgramFolder(), "/../lib/tercet/", file);
  if (access(path.c_str(), F_OK) != 0)
    return absl::UnimplementedError(Cat(if_missing, " (no ", path, ")"));
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* open = library == nullptr ? nullptr : dlsym(library, kOpenDeviceSymbol);
  if (open == nullptr)
    return absl::FailedPreconditionError(Cat("cannot load the back end: ", dlerror()));
  absl::StatusOr<std::unique_ptr<Device>> device;
  reinterpret_cast<OpenDeviceFunction*>(open)(0, &device);
  return device;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> OpenCudaDevice() {
  // Ask for the driver first: loading cuBLAS costs 155 MB, used or not.
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) == nullptr) {
    return absl::NotFoundError("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  }
  return OpenBackEnd("libtercet_cuda.so",
                     "this build has no CUDA back end; install the CUDA toolkit and build again");
}

absl::StatusOr<std::unique_ptr<Device>> OpenSimulatedDevice() {
  return OpenBackEnd("libtercet_cuda_sim.so", "this build has no simulator");
}

const char* FallbackLabel(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kNotFound: return "no_driver";
    case absl::StatusCode::kUnimplemented: return "cpu_only_build";
    case absl::StatusCode::kFailedPrecondition: return "backend_not_loaded";
    default: return "device_unusable";
  }
}

}  // namespace tercet
