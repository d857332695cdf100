// The CPU as a Device.

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>

#include "base/status.h"
#include "kernels/backends.h"
#include "kernels/cpu/ops.h"

namespace tercet {

namespace cpu {
namespace {

// A core reaches full speed by this many rows, and more only overflow its cache. It is a multiple
// of the rows in every tile.
constexpr size_t kRowsInCache = 480;

constexpr BatchSizes kCpuBatchSizes = {
    .transformer_tokens = kRowsInCache,
    .rows_in_cache = kRowsInCache,
    .pooled_tokens = 1 << 15,
    .compared_bytes = 4 << 20,
    .parsed_bytes = 512 << 10,                      // About a millisecond of work.
    .screened_multiplications = uint64_t{1} << 33,  // Some tens of milliseconds.
};

void Run(const Copy& op, Context& /*context*/) {
  if (op.to != op.from) std::memcpy(op.to, op.from, op.bytes);
}

// The CPU screens with int8 instead: see DeviceInfo::screening.
void Run(const TopK& /*op*/, Context& /*context*/) { std::abort(); }
void Run(const KMeansStep& /*op*/, Context& /*context*/) { std::abort(); }

class CpuStream : public Stream {
 public:
  explicit CpuStream(OpTotals& totals) : totals_(totals) {}

  void Enqueue(const Op& op) override {
    const Clock::time_point start = Clock::now();
    std::visit([this](const auto& one) { Run(one, context_); }, op);
    totals_.Add(op, std::chrono::duration<double>(Clock::now() - start).count());
  }
  absl::Status Finish(Clock::time_point /*deadline*/) override { return absl::OkStatus(); }
  void ParallelFor(size_t count, HelperThreads::Part part) override {
    context_.helpers.ParallelFor(count, 4, part);
  }
  void Help(const std::function<bool()>& go_on) override { context_.helpers.Help(go_on); }

 private:
  OpTotals& totals_;
  Context context_;
};

std::string ProcessorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

class CpuDevice : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  absl::StatusOr<std::unique_ptr<Stream>> NewStream() override {
    return std::make_unique<CpuStream>(op_totals());
  }

  // The operating system commits pages only when they are touched.
  absl::StatusOr<uint64_t> FreeBytes() override { return UINT64_MAX; }

  absl::StatusOr<StagingBuffer> AllocateStaging(size_t bytes) override {
    ASSIGN_OR_RETURN(Buffer both_sides, Allocate(Memory::kDevice, bytes));
    return StagingBuffer{std::move(both_sides), nullptr};
  }
  const void* MapHostMemory(const void* host) const override { return host; }

 private:
  absl::StatusOr<std::byte*> Acquire(Memory /*memory*/, size_t bytes) override {
    void* data = std::aligned_alloc(kBufferAlignment, AlignUp(bytes, kBufferAlignment));
    if (data == nullptr)
      return absl::ResourceExhaustedError(Cat("cannot allocate ", bytes, " bytes"));
    return static_cast<std::byte*>(data);
  }
  void Release(Memory /*memory*/, std::byte* data) override { std::free(data); }

  const DeviceInfo info_ = {.kind = DeviceKind::kCpu,
                            .id = "cpu",
                            .name = ProcessorName(),
                            .lazy_allocation = true,
                            .weight_layout = WeightLayout::kPanels,
                            .screening = Screening::kInt8,
                            .batch = kCpuBatchSizes};
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Device> NewCpuDevice() { return std::make_unique<cpu::CpuDevice>(); }

}  // namespace tercet
