// A fixture that runs ops on each back end.

#ifndef TERCET_TESTS_SUPPORT_OP_TEST_H_
#define TERCET_TESTS_SUPPORT_OP_TEST_H_

#include <gtest/gtest.h>

#include <cstring>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "kernels/backends.h"
#include "kernels/cpu/cpu_device.h"

namespace tercet {

// The parameter is "cpu", "sim" or "gpu".
class OpTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && GetEnv("TERCET_GPU_TESTS") != "1")
      GTEST_SKIP() << "set TERCET_GPU_TESTS=1 to run on a GPU";
    absl::StatusOr<std::unique_ptr<Device>> device = NewCpuDevice();
    if (GetParam() != "cpu")
      device = GetParam() == "sim" ? OpenSimulatedDevice() : OpenCudaDevice();
    ASSERT_TRUE(device.ok()) << device.status();
    device_ = *std::move(device);
    stream_ = device_->NewStream().value();
  }

  template <typename T>
  T* Upload(const std::vector<T>& values) {
    const size_t bytes = values.size() * sizeof(T);
    std::byte* pinned = Allocate(Memory::kPinned, bytes);
    std::byte* remote = Allocate(Memory::kDevice, bytes);
    std::memcpy(pinned, values.data(), bytes);
    stream_->Enqueue(Copy{Copy::kUpload, pinned, remote, bytes});
    return reinterpret_cast<T*>(remote);
  }

  template <typename T>
  T* Output(size_t count) {
    return reinterpret_cast<T*>(Allocate(Memory::kDevice, count * sizeof(T)));
  }

  // Runs `op`, and returns `count` values from `result`.
  template <typename T>
  std::vector<T> Run(const Op& op, const T* result, size_t count) {
    auto* pinned = reinterpret_cast<T*>(Allocate(Memory::kPinned, count * sizeof(T)));
    stream_->Enqueue(op);
    stream_->Enqueue(Copy{Copy::kDownload, result, pinned, count * sizeof(T)});
    EXPECT_EQ(stream_->Finish(Clock::time_point::max()), absl::OkStatus());
    return {pinned, pinned + count};
  }

  std::vector<float> Random(size_t count, float scale = 1) {
    std::normal_distribution<float> normal(0, scale);
    std::vector<float> values(count);
    for (float& value : values) value = normal(random_);
    return values;
  }

 private:
  std::byte* Allocate(Memory memory, size_t bytes) {
    return buffers_.emplace_back(device_->Allocate(memory, bytes).value()).get();
  }

  std::unique_ptr<Device> device_;
  std::unique_ptr<Stream> stream_;
  std::vector<Buffer> buffers_;
  std::mt19937 random_{7};
};

#define TERCET_ON_EVERY_BACK_END(Suite)                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "sim", "gpu"), \
                           [](const auto& test) { return test.param; })

}  // namespace tercet

#endif  // TERCET_TESTS_SUPPORT_OP_TEST_H_
