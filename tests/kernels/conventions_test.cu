// The conventions that the kernels rely on, each from NVIDIA's own formula and not from
// the kernels. The simulator must pass them, and on a GPU they show whether both misread.

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "kernels/cuda/pack.h"
#include "tests/support/raw_cuda_test.h"

namespace tercet::cuda {
namespace {

class ConventionsTest : public RawCudaTest {
 protected:
  template <typename T>
  void CheckMma();

  static int Capability() {
    cudaDeviceProp properties = {};
    cudaGetDeviceProperties(&properties, 0);
    return 10 * properties.major + properties.minor;
  }
};

struct Product {
  const float* a;  // [16, 16], row-major like the others
  const float* b;  // [16, 8]
  float* c;        // [16, 8]
};

// The layouts are those of the PTX ISA's "Matrix Fragments for mma.m16n8k16 with floating point
// type".
template <typename T>
__global__ void MultiplyByTheBook(Product product) {
  const int group = Lane() >> 2;
  const int in_group = Lane() % 4;
  uint32_t a[4] = {};
  uint32_t b[2] = {};
  float c[4];
  const auto put = [](uint32_t* words, int i, float value) {
    T element;
    Round(value, element);
    words[i / 2] |= uint32_t{element.bits} << (16 * (i & 1));
  };
  for (int i = 0; i < 8; ++i) {
    const int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
    put(a, i, product.a[row * 16 + in_group * 2 + (i & 1) + (i < 4 ? 0 : 8)]);
  }
  for (int i = 0; i < 4; ++i)
    put(b, i, product.b[(in_group * 2 + (i & 1) + (i < 2 ? 0 : 8)) * 8 + group]);
  const auto place = [&](int i) {
    return (i < 2 ? group : group + 8) * 8 + in_group * 2 + (i & 1);
  };
  for (int i = 0; i < 4; ++i) c[i] = product.c[place(i)];
  MultiplyAdd<T>(c, a, b[0], b[1]);
  for (int i = 0; i < 4; ++i) product.c[place(i)] = c[i];
}

// Small whole numbers with no symmetry, so that every product is exact.
std::vector<float> Pattern(int count, int step) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<float>((i * i + i * step) % 23 - 11);
  return values;
}

template <typename T>
void ConventionsTest::CheckMma() {
  const std::vector<float> a = Pattern(256, 3);
  const std::vector<float> b = Pattern(128, 7);
  std::vector<float> c = Pattern(128, 5);
  const Product product = {Upload(a), Upload(b), Upload(c)};
  Launch(MultiplyByTheBook<T>, "mma", 1, kWarpSize, product, context_);
  for (int i = 0; i < 128 * 16; ++i)
    c[i / 16] += a[i / 128 * 16 + i % 16] * b[i % 16 * 8 + i / 16 % 8];
  EXPECT_EQ(Download(product.c, c.size()), c);
}

TEST_F(ConventionsTest, MmaInFloat16) {
  if (Capability() < 75) GTEST_SKIP() << "this GPU has no such instruction";
  CheckMma<Half>();
}

TEST_F(ConventionsTest, MmaInBFloat16) {
  if (Capability() < 80) GTEST_SKIP() << "this GPU has no such instruction";
  CheckMma<BFloat>();
}

template <bool kTransposed>
__global__ void LoadNumberedMatrices(uint32_t* out) {
  alignas(16) __shared__ uint16_t rows[32][8];
  // The rows are stored backwards, so that only the lanes' addresses can order them.
  for (int column = 0; column < 8; ++column) rows[31 - Lane()][column] = Lane() * 8 + column;
  __syncthreads();
  uint32_t words[4] = {};
  LoadMatrices<kTransposed>(words, rows[31 - Lane()]);
  for (int m = 0; m < 4; ++m) out[m * 32 + Lane()] = words[m];
}

TEST_F(ConventionsTest, LoadMatricesGivesFourLanesARowOrAColumn) {
  if (Capability() < 75) GTEST_SKIP() << "this GPU has no such instruction";
  for (const bool transposed : {false, true}) {
    auto* out = OnDevice<uint32_t>(128);
    Launch(transposed ? LoadNumberedMatrices<true> : LoadNumberedMatrices<false>, "ldmatrix", 1,
           kWarpSize, out, context_);
    std::vector<uint32_t> expected(128);
    for (uint32_t i = 0; i < 128; ++i) {
      const uint32_t line = i % 32 / 4;
      const auto element = [&](uint32_t along) {
        return i / 32 * 64 + (transposed ? along * 8 + line : line * 8 + along);
      };
      expected[i] = element(i % 4 * 2) | element(i % 4 * 2 + 1) << 16;
    }
    EXPECT_EQ(Download(out, 128), expected);
  }
}

__global__ void ShuffleLanes(float* out) {
  out[Lane()] = __shfl_xor_sync(kFullWarp, static_cast<float>(Lane()), 5);
}

TEST_F(ConventionsTest, AShuffleReadsTheLaneWithThoseBitsFlipped) {
  auto* out = OnDevice<float>(32);
  Launch(ShuffleLanes, "shuffle", 1, kWarpSize, out, context_);
  const std::vector<float> lanes = Download(out, 32);
  for (int lane = 0; lane < 32; ++lane) EXPECT_EQ(lanes[lane], lane ^ 5);
}

__global__ void Vote(uint32_t* out) {
  uint32_t order = 0;
  const uint32_t votes =
      ForEachLane(Lane() % 15 == 1, [&](int lane) { order = 100 * order + lane; });
  if (Lane() != 7) return;
  out[0] = votes;
  out[1] = order;
}

TEST_F(ConventionsTest, ABallotHasABitForEachLane) {
  auto* out = OnDevice<uint32_t>(2);
  Launch(Vote, "vote", 1, kWarpSize, out, context_);
  EXPECT_EQ(Download(out, 2), (std::vector<uint32_t>{0x80010002, 1'16'31}));
}

__global__ void CopyOrZero(uint32_t* values) {
  alignas(16) __shared__ uint32_t shared[2][4];
  CopyToShared(shared[Lane()], values, Lane() == 0);
  AwaitCopies();
  __syncthreads();
  for (int i = 0; i < 4; ++i) values[4 * Lane() + i] = shared[1 - Lane()][i];
}

TEST_F(ConventionsTest, ACopyToSharedMemoryFromOutsideGivesZeros) {
  uint32_t* values = Upload<uint32_t>({1, 2, 3, 4, 5, 6, 7, 8});
  Launch(CopyOrZero, "copy", 1, 2, values, context_);
  EXPECT_EQ(Download(values, 8), (std::vector<uint32_t>{0, 0, 0, 0, 1, 2, 3, 4}));
}

__global__ void ComputeOnPairs(uint32_t* out) {
  *out =
      MultiplyAddPairs<Half>(RoundPair<Half>(1, 2), RoundPair<Half>(3, 4), RoundPair<Half>(-1, 0));
}

TEST_F(ConventionsTest, APairHasItsFirstValueInTheLowBits) {
  auto* out = OnDevice<uint32_t>(1);
  Launch(ComputeOnPairs, "pairs", 1, 1, out, context_);
  EXPECT_EQ(Download(out, 1)[0], 0x4800'4000) << "8 and 2";
}

__global__ void RoundBothWays(float* values) {
  Half half;
  BFloat brain;
  Round(values[Lane()], half);
  Round(values[Lane()], brain);
  values[Lane()] = ToFloat(half);
  values[Lane() + 6] = ToFloat(brain);
}

TEST_F(ConventionsTest, HalfPrecisionRoundsToNearestEvenAndOverflowsToInfinity) {
  const float infinity = std::numeric_limits<float>::infinity();
  float* values = Upload<float>({2049, 2051, 65519, -65520, 0x3p-25F, 257, 0, 0, 0, 0, 0, 0});
  Launch(RoundBothWays, "round", 1, 6, values, context_);
  EXPECT_EQ(Download(values, 12), (std::vector<float>{2048, 2052, 65504, -infinity, 0x1p-23F, 257,
                                                      2048, 2048, 65536, -65536, 0x3p-25F, 256}));
}

// C = alpha * op(A) * op(B) + beta * C, where element (i, j) of a matrix is at i + j * ld.
TEST_F(ConventionsTest, CublasIsColumnMajor) {
  constexpr int kM = 3, kN = 5, kK = 4, kLd = 8;
  const float alpha = 2;
  const float beta = -1;
  const std::vector<float> a = Pattern(kLd * kLd, 3);
  const std::vector<float> b = Pattern(kLd * kLd, 7);
  for (const cublasOperation_t op_a : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    for (const cublasOperation_t op_b : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      std::vector<float> c = Pattern(kLd * kN, 5);
      float* out = Upload(c);
      context_.Check(cublasGemmEx(context_.blas, op_a, op_b, kM, kN, kK, &alpha, Upload(a),
                                  CUDA_R_32F, kLd, Upload(b), CUDA_R_32F, kLd, &beta, out,
                                  CUDA_R_32F, kLd, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                     "gemm");
      for (int at = 0; at < kM * kN; ++at) {
        const int i = at % kM;
        const int j = at / kM;
        c[i + j * kLd] *= beta;
        for (int k = 0; k < kK; ++k) {
          c[i + j * kLd] += alpha * a[op_a == CUBLAS_OP_N ? i + k * kLd : k + i * kLd] *
                            b[op_b == CUBLAS_OP_N ? k + j * kLd : j + k * kLd];
        }
      }
      EXPECT_EQ(Download(out, c.size()), c);
    }
  }
}

TEST_F(ConventionsTest, CublasSumsHalvesInFloat32AndIgnoresOldResultsWhenBetaIsZero) {
  constexpr int kTerms = 4096;  // In float16 a sum of ones stops at 2048.
  const float one = 1;
  const float zero = 0;
  const std::vector<uint16_t> ones(kTerms, FloatToFloat16(1));
  uint16_t* out = Upload<uint16_t>({0x7FFF});
  context_.Check(cublasGemmEx(context_.blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, kTerms, &one,
                              Upload(ones), CUDA_R_16F, 1, Upload(ones), CUDA_R_16F, kTerms, &zero,
                              out, CUDA_R_16F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                 "gemm");
  EXPECT_EQ(Float16ToFloat(Download(out, 1)[0]), kTerms);
}

}  // namespace
}  // namespace tercet::cuda
