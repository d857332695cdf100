#include "kernels/backends.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/file.h"
#include "base/status.h"
#include "kernels/gpu_problem.h"

namespace tercet {
namespace {

constexpr char kDriver[] = "libcuda.so.1";
constexpr char kCudaBackEnd[] = "libtercet_cuda.so";

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }
std::string BackEndPath(const char* file) { return Cat(ProgramFolder(), "/../lib/tercet/", file); }

bool InContainer(const std::string& root) {
  return Exists(root + "/.dockerenv") || Exists(root + "/run/.containerenv") ||
         !GetEnv("KUBERNETES_SERVICE_HOST").empty();
}

// Asks the driver itself whether there is a GPU. That is cheap, whereas loading cuBLAS costs 155
// MB.
absl::Status ProbeDriver(const std::string& root) {
  void* driver = dlopen(kDriver, RTLD_LAZY | RTLD_LOCAL);
  void* init = driver == nullptr ? nullptr : dlsym(driver, "cuInit");
  if (init == nullptr) {
    return InContainer(root)
               ? ProblemStatus(
                     GpuProblem::kContainerWithoutGpu,
                     "this container was given no GPU driver (libcuda.so.1 was not found)")
               : ProblemStatus(GpuProblem::kNoDriver,
                               "no NVIDIA driver is installed (libcuda.so.1 was not found)");
  }
  // Values of CUresult.
  constexpr int kStubLibrary = 34, kNoDevice = 100, kInvalidDevice = 101, kSystemNotReady = 802,
                kDriverMismatch = 803, kCompatNotSupported = 804;
  switch (const int result = reinterpret_cast<int (*)(unsigned)>(init)(0)) {
    case 0: return absl::OkStatus();
    case kStubLibrary:
      return ProblemStatus(GpuProblem::kStubDriver,
                           "libcuda.so.1 is the toolkit's stub, not a driver");
    case kSystemNotReady:
      return ProblemStatus(GpuProblem::kNoFabricManager,
                           "the driver is waiting for NVIDIA's Fabric Manager (cuInit gave 802)");
    case kDriverMismatch:
    case kCompatNotSupported:
      return ProblemStatus(GpuProblem::kDriverMismatch,
                           "libcuda.so.1 does not match the driver's kernel module");
    case kNoDevice:
    case kInvalidDevice:
      if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return ProblemStatus(GpuProblem::kDevicesHidden,
                             Cat("CUDA_VISIBLE_DEVICES is '", visible, "', which names no GPU"));
      }
      return InContainer(root)
                 ? ProblemStatus(GpuProblem::kContainerWithoutGpu,
                                 "this container has a driver, but was given no GPU")
                 : ProblemStatus(GpuProblem::kNoDevice, "the NVIDIA driver finds no GPU");
    default:
      return absl::InternalError(Cat("the NVIDIA driver cannot start: cuInit gave error ", result));
  }
}

// A back end is never unloaded: CUDA's runtime keeps threads of its own.
absl::StatusOr<Gpus> OpenBackEnd(const char* file) {
  void* library = dlopen(BackEndPath(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* open = library == nullptr ? nullptr : dlsym(library, kOpenGpusSymbol);
  if (open == nullptr) {
    const std::string error = dlerror();
    return ProblemStatus(
        error.starts_with("libcublas") ? GpuProblem::kNoCublas : GpuProblem::kBackEndBroken,
        "cannot load the back end: " + error);
  }
  absl::StatusOr<Gpus> gpus;
  reinterpret_cast<OpenGpusFunction*>(open)(&gpus);
  if (gpus.ok() && gpus->devices.empty())
    return ProblemStatus(GpuProblem::kNoDevice, "CUDA finds no GPU");
  return gpus;
}

}  // namespace

absl::StatusOr<Gpus> OpenCudaGpus(const std::string& root) {
  RETURN_IF_ERROR(ProbeDriver(root));
  if (!Exists(BackEndPath(kCudaBackEnd)))
    return ProblemStatus(GpuProblem::kCpuOnlyBuild,
                         "this machine has a GPU, but Tercet was built without CUDA");
  return OpenBackEnd(kCudaBackEnd);
}

absl::StatusOr<Gpus> OpenSimulatedGpus() { return OpenBackEnd("libtercet_cuda_sim.so"); }

std::string CudaArchitectures() {
  return Exists(BackEndPath(kCudaBackEnd)) ? TERCET_CUDA_ARCHITECTURES : "";
}

std::string CudaVersionText(int version) {
  return version == 0 ? "" : Cat(version / 1000, ".", version % 1000 / 10);
}

int LoadedDriverVersion() {
  void* driver = dlopen(kDriver, RTLD_LAZY | RTLD_NOLOAD);
  void* get = driver == nullptr ? nullptr : dlsym(driver, "cuDriverGetVersion");
  int version = 0;
  return get != nullptr && reinterpret_cast<int (*)(int*)>(get)(&version) == 0 ? version : 0;
}

}  // namespace tercet
