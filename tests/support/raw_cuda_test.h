// A fixture for tests that call CUDA itself: on the simulator, or if built by nvcc, on a GPU.

#ifndef TERCET_TESTS_SUPPORT_RAW_CUDA_TEST_H_
#define TERCET_TESTS_SUPPORT_RAW_CUDA_TEST_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "base/file.h"
#include "kernels/cuda/launch.h"

namespace tercet {

class RawCudaTest : public testing::Test {
 protected:
  void SetUp() override {
    if (TERCET_SIMULATED == 0 && GetEnv("TERCET_GPU_TESTS") != "1")
      GTEST_SKIP() << "set TERCET_GPU_TESTS=1 to run on a GPU";
    ASSERT_EQ(cudaStreamCreateWithFlags(&context_.stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cublasCreate(&context_.blas), CUBLAS_STATUS_SUCCESS);
    ASSERT_EQ(cublasSetStream(context_.blas, context_.stream), CUBLAS_STATUS_SUCCESS);
  }

  void TearDown() override {
    if (context_.blas != nullptr) cublasDestroy(context_.blas);
    cudaDeviceReset();
  }

  template <typename T>
  T* Pinned(size_t count) {
    void* data = nullptr;
    EXPECT_EQ(cudaHostAlloc(&data, count * sizeof(T), cudaHostAllocPortable), cudaSuccess);
    return static_cast<T*>(data);
  }

  template <typename T>
  T* OnDevice(size_t count) {
    void* data = nullptr;
    EXPECT_EQ(cudaMalloc(&data, count * sizeof(T)), cudaSuccess);
    return static_cast<T*>(data);
  }

  template <typename T>
  T* Upload(const std::vector<T>& values) {
    T* pinned = Pinned<T>(values.size());
    T* remote = OnDevice<T>(values.size());
    std::copy(values.begin(), values.end(), pinned);
    context_.Check(cudaMemcpyAsync(remote, pinned, values.size() * sizeof(T),
                                   cudaMemcpyHostToDevice, context_.stream),
                   "upload");
    return remote;
  }

  template <typename T>
  std::vector<T> Download(const T* remote, size_t count) {
    T* pinned = Pinned<T>(count);
    context_.Check(
        cudaMemcpyAsync(pinned, remote, count * sizeof(T), cudaMemcpyDeviceToHost, context_.stream),
        "download");
    EXPECT_EQ(Finish(), "");
    return {pinned, pinned + count};
  }

  // Waits, and returns the first failure's message.
  std::string Finish() {
    context_.Check(cudaStreamSynchronize(context_.stream), "stream");
    return std::string(std::exchange(context_.status, {}).message());
  }

  cuda::Context context_;
};

}  // namespace tercet

#endif  // TERCET_TESTS_SUPPORT_RAW_CUDA_TEST_H_
