// One bug of each kind that the simulator must catch.

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "kernels/cuda/pack.h"
#include "tests/support/raw_cuda_test.h"

namespace tercet::cuda {
namespace {

using testing::HasSubstr;

class PlantedBugTest : public RawCudaTest {
 protected:
  PlantedBugTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  std::string Run(void (*kernel)(float*), dim3 grid, dim3 block, float* data = nullptr) {
    Launch(kernel, "kernel", grid, block, data != nullptr ? data : OnDevice<float>(100), context_);
    return Finish();
  }

  std::string Multiply(const float* a, int lda, cudaDataType b_type = CUDA_R_32F) {
    const float one = 1;
    context_.Check(
        cublasGemmEx(context_.blas, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, a, CUDA_R_32F, lda,
                     OnDevice<float>(16), b_type, 4, &one, OnDevice<float>(16), CUDA_R_32F, 4,
                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "gemm");
    return Finish();
  }
};

__global__ void DoNothing(float* /*data*/) {}

TEST_F(PlantedBugTest, ALaunchPastItsLimits) {
  EXPECT_EQ(Run(DoNothing, dim3(1, 3), 1024), "");
  EXPECT_THAT(Run(DoNothing, 1, dim3(32, 33)), HasSubstr("the block is empty or too large"));
  EXPECT_THAT(Run(DoNothing, dim3(1, 65536), 1), HasSubstr("the grid is empty or too large"));
  EXPECT_THAT(Run(DoNothing, 0, 1), HasSubstr("the grid is empty or too large"));
}

TEST_F(PlantedBugTest, TooMuchSharedMemory) {
  float* data = nullptr;
  void* arguments[] = {static_cast<void*>(&data)};
  EXPECT_EQ(cudaLaunchKernel(DoNothing, 1, 1, arguments, 49152, context_.stream), cudaSuccess);
  EXPECT_EQ(cudaLaunchKernel(DoNothing, 1, 1, arguments, 49153, context_.stream),
            cudaErrorInvalidValue);
}

__global__ void SkipTheBarrier(float* /*data*/) {
  if (threadIdx.x < 40) __syncthreads();
}

TEST_F(PlantedBugTest, ABarrierThatSomeThreadsSkip) {
  auto* data = OnDevice<float>(1);
  EXPECT_THAT(Run(SkipTheBarrier, 1, 64), HasSubstr("do not all reach one barrier"));
  EXPECT_THAT(Run(DoNothing, 1, 1, data), HasSubstr("do not all reach one barrier"))
      << "the error is sticky";
}

__global__ void WaitInTwoPlaces(float* /*data*/) {
  if (threadIdx.x < 32) __syncthreads();
  if (threadIdx.x >= 32) __syncthreads();
}

TEST_F(PlantedBugTest, TwoDifferentBarriers) {
  EXPECT_THAT(Run(WaitInTwoPlaces, 1, 64), HasSubstr("do not all reach one barrier"));
}

__global__ void ShuffleHalfAWarp(float* data) {
  if (Lane() < 16) data[Lane()] = WarpSum(1.0F);
}

TEST_F(PlantedBugTest, AShuffleThatSomeLanesSkip) {
  EXPECT_THAT(Run(ShuffleHalfAWarp, 1, 32), HasSubstr("do not all reach one shuffle"));
}

__global__ void LoadOffTheGrid(float* data) { Pack<float, 4>::Load(data, 1).Store(data, 8); }

TEST_F(PlantedBugTest, AMisalignedVectorLoad) {
  EXPECT_THAT(Run(LoadOffTheGrid, 1, 1), HasSubstr("misaligned"));
}

TEST_F(PlantedBugTest, AHostPointerGivenToAKernel) {
  std::vector<float> host(4);
  EXPECT_THAT(Run(DoNothing, 1, 1, host.data()), HasSubstr("host pointer"));
}

TEST_F(PlantedBugTest, AnotherDevicesMemory) {
  setenv("TERCET_SIM_DEVICES", "2", 1);
  cudaSetDevice(1);
  auto* other = OnDevice<float>(4);
  EXPECT_THAT(Run(DoNothing, 1, 1), HasSubstr("not the current device's"));
  cudaSetDevice(0);
  EXPECT_THAT(Run(DoNothing, 1, 1, other), HasSubstr("on the stream's device"));
}

TEST_F(PlantedBugTest, AHostReadOfDeviceMemory) {
  const volatile float* data = Upload<float>({1});
  ASSERT_EQ(Finish(), "");
  EXPECT_DEATH(std::_Exit(*data == 1 ? 0 : 0 * static_cast<int>(*data)), "");
}

TEST_F(PlantedBugTest, BadArgumentsToCublas) {
  const float* a = OnDevice<float>(20);
  EXPECT_EQ(Multiply(a, 4), "");
  EXPECT_THAT(Multiply(a, 3), HasSubstr("leading dimension"));
  EXPECT_THAT(Multiply(a, 6), HasSubstr("not within one allocation"));
  EXPECT_THAT(Multiply(a + 1, 4), HasSubstr("not aligned"));
  EXPECT_THAT(Multiply(a, 4, CUDA_R_16F), HasSubstr("mix of types"));
  EXPECT_THAT(Multiply(Pinned<float>(16), 4), HasSubstr("not within one allocation"));
  EXPECT_EQ(cublasSetWorkspace(context_.blas, OnDevice<char>(1024) + 16, 512),
            CUBLAS_STATUS_INVALID_VALUE);
}

TEST_F(PlantedBugTest, APinnedBufferReusedBeforeItsCopyEnds) {
  auto* pinned = Pinned<float>(1);
  *pinned = 1;
  ASSERT_EQ(cudaMemcpyAsync(OnDevice<float>(1), pinned, 4, cudaMemcpyHostToDevice, context_.stream),
            cudaSuccess);
  *pinned = 2;
  EXPECT_THAT(Finish(), HasSubstr("changed before its copy ended"));
}

TEST_F(PlantedBugTest, AMissingEventWait) {
  float* data = Upload<float>({7});
  cudaEvent_t uploaded = nullptr;
  cudaEventCreate(&uploaded);
  cudaEventRecord(uploaded, context_.stream);
  cudaStreamCreateWithFlags(&context_.stream, cudaStreamNonBlocking);
  EXPECT_THAT(Run(DoNothing, 1, 1, data), HasSubstr("no event was waited for"));
  cudaStreamWaitEvent(context_.stream, uploaded, 0);
  EXPECT_EQ(Download(data, 1)[0], 7);
  cudaEventDestroy(uploaded);
}

__global__ void ReadBeforeAwaiting(float* data) {
  alignas(16) __shared__ float values[4];
  CopyToShared(values, data, true);
  data[4] = values[0];
  AwaitCopies();
  data[5] = values[0];
}

TEST_F(PlantedBugTest, AReadOfSharedMemoryBeforeItsCopyEnds) {
  float* data = Upload<float>({7, 0, 0, 0, 0, 0});
  ASSERT_EQ(Run(ReadBeforeAwaiting, 1, 1, data), "");
  EXPECT_THAT(Download(data + 4, 2), testing::ElementsAre(testing::IsNan(), 7));
}

// Right only if the threads happen to run from first to last.
__global__ void ReadWithoutABarrier(float* data) {
  __shared__ float values[64];
  values[threadIdx.x] = 0;
  __syncthreads();
  values[threadIdx.x] = 1;
  data[threadIdx.x] = values[threadIdx.x / 2];
}

#ifdef TERCET_SIM_TSAN
TEST_F(PlantedBugTest, ARaceInSharedMemory) {
  EXPECT_DEATH(Run(ReadWithoutABarrier, 1, 64), "data race");
}
#else
TEST_F(PlantedBugTest, AResultThatDependsOnTheOrderOfThreads) {
  auto* data = OnDevice<float>(64);
  for (const std::string order : {"forward", "reverse", "shuffle"}) {
    setenv("TERCET_SIM_ORDER", order.c_str(), 1);
    ASSERT_EQ(Run(ReadWithoutABarrier, 1, 64, data), "");
    EXPECT_EQ(Download(data, 64) == std::vector<float>(64, 1), order == "forward") << order;
  }
}
#endif

#ifdef __SANITIZE_ADDRESS__
__global__ void WriteEveryThread(float* data) { data[threadIdx.x] = 0; }

TEST_F(PlantedBugTest, AWritePastAnAllocation) {
  EXPECT_DEATH(Run(WriteEveryThread, 1, 101), "use-after-poison");
}

__global__ void OverrunSharedMemory(float* data) {
  __shared__ float values[32];
  float* volatile unchecked = values;
  *data = unchecked[threadIdx.x];
}

TEST_F(PlantedBugTest, AReadPastSharedMemory) {
  EXPECT_DEATH(Run(OverrunSharedMemory, 1, 33), "global-buffer-overflow");
}
#endif

}  // namespace
}  // namespace tercet::cuda
