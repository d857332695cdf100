// The CUDA implementation of each op. These files build with nvcc, and with the
// host compiler against kernels/sim/.

#ifndef TERCET_KERNELS_CUDA_OPS_H_
#define TERCET_KERNELS_CUDA_OPS_H_

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet::cuda {

absl::Status ToStatus(cudaError_t error, const char* what);
absl::Status ToStatus(cublasStatus_t error, const char* what);

// One stream's state.
struct Context {
  // Keeps the first failure.
  template <typename Error>
  void Check(Error error, const char* what) {
    status.Update(ToStatus(error, what));
  }

  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  bool tensor_cores = true;
  absl::Status status;
};

void Run(const GatherTokens& op, Context& context);
void Run(const MatMul& op, Context& context);
void Run(const BiasActivation& op, Context& context);
void Run(const AddNorm& op, Context& context);
void Run(const Rotate& op, Context& context);
void Run(const Attention& op, Context& context);
void Run(const Pool& op, Context& context);
void Run(const CompareTensors& op, Context& context);
void Run(const ParseFiles& op, Context& context);
void Run(const TopK& op, Context& context);
void Run(const FillRandom& op, Context& context);
void Run(const KMeansStep& op, Context& context);

// KMeansStep's part for seeding.
void RunSeeding(const KMeansStep& op, Context& context);

// MatMul, with a result that has another type, or whose rows are `stride` apart.
void Multiply(const MatMul& op, DType out_type, int stride, Context& context);

// Holds the stream while `count`, in mapped host memory, is not 0, for about 1.5 ms at most.
void PauseWhile(const int* count, Context& context);

// Returns false, having done nothing, unless there is a kernel for this type and head size.
bool RunOnTensorCores(const Attention& op, Context& context);

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_OPS_H_
