// A fixture that runs ops on one of the back ends.

#ifndef TERCET_TESTS_SUPPORT_OP_TEST_H_
#define TERCET_TESTS_SUPPORT_OP_TEST_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "kernels/device.h"

namespace tercet {

// "cpu", "sim" or "gpu". Each test program defines these two.
std::vector<std::string> BackEnds();
absl::StatusOr<std::unique_ptr<Device>> OpenBackEnd(const std::string& name);

class OpTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && GetEnv("TERCET_GPU_TESTS") != "1")
      GTEST_SKIP() << "set TERCET_GPU_TESTS=1 to run on a GPU";
    absl::StatusOr<std::unique_ptr<Device>> device = OpenBackEnd(GetParam());
    ASSERT_TRUE(device.ok()) << device.status();
    device_ = *std::move(device);
  }

  std::unique_ptr<Device> device_;
};

#define TERCET_ON_EVERY_BACK_END(Suite)                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(BackEnds()), \
                           [](const auto& test) { return test.param; })

}  // namespace tercet

#endif  // TERCET_TESTS_SUPPORT_OP_TEST_H_
