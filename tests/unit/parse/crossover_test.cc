#include "engine/python/crossover.h"

#include <gtest/gtest.h>

#include "kernels/backends.h"

namespace tercet::python {
namespace {

constexpr size_t kMax = 8 << 20;

Timer Line(double latency, double bytes_per_second) {
  return [=](size_t bytes) { return latency + static_cast<double>(bytes) / bytes_per_second; };
}

TEST(CrossoverTest, IsTheFirstSizeAtWhichTheGpuWins) {
  // These two lines cross at 1.1 MB.
  EXPECT_EQ(FindCrossover(Line(1e-3, 1e10), Line(0, 1e9), kMax).value(), 2 << 20);
  EXPECT_EQ(FindCrossover(Line(1e-3, 1e10), Line(0, 1e9), 1 << 20).value(), std::nullopt);
  EXPECT_EQ(FindCrossover(Line(1e-3, 1e9), Line(0, 1e9), kMax).value(), std::nullopt);
}

TEST(CrossoverTest, ASlowGpuDoesNotHoldUpTheStart) {
  int runs = 0;
  const Timer gpu = [&](size_t /*bytes*/) { return ++runs; };
  EXPECT_EQ(FindCrossover(gpu, Line(0, 1e9), kMax).value(), std::nullopt);
  EXPECT_EQ(runs, 1);
}

TEST(CrossoverTest, TheMeasurementRunsTheKernels) {
  const Gpus gpus = OpenSimulatedGpus().value();
  Device& device = *gpus.devices[0];
  EXPECT_TRUE(MeasureCrossover(*Workspace::Create(device).value(), 128 << 10, 2).ok());
  EXPECT_GT(device.op_totals().by_kind[Op(ParseFiles()).index()].seconds, 0);
}

}  // namespace

}  // namespace tercet::python
