#include "kernels/cpu/cpu_device.h"

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "base/status.h"
#include "kernels/cpu/ops.h"

namespace tercet {

namespace cpu {
namespace {

void Run(const Copy& op, Context& /*context*/) {
  if (op.to != op.from) std::memcpy(op.to, op.from, op.bytes);
}

class CpuStream : public Stream {
 public:
  explicit CpuStream(OpTotals& totals) : totals_(totals) {}

  void Enqueue(const Op& op) override {
    const Clock::time_point start = Clock::now();
    std::visit([this](const auto& one) { Run(one, context_); }, op);
    totals_.Add(op, std::chrono::duration<double>(Clock::now() - start).count());
  }
  absl::Status Finish(Clock::time_point /*deadline*/) override { return absl::OkStatus(); }
  void Share(size_t count, Crew::Part part) override { context_.crew.Share(count, 4, part); }
  void Help(const std::function<bool()>& go_on) override { context_.crew.Help(go_on); }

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

  // The system lends pages only as they are touched.
  absl::StatusOr<uint64_t> FreeBytes() override { return UINT64_MAX; }

 private:
  absl::StatusOr<std::byte*> Acquire(Memory /*memory*/, size_t bytes) override {
    void* data = std::aligned_alloc(kBufferAlignment, AlignUp(bytes, kBufferAlignment));
    if (data == nullptr)
      return absl::ResourceExhaustedError(Cat("cannot allocate ", bytes, " bytes"));
    return static_cast<std::byte*>(data);
  }
  void Release(Memory /*memory*/, std::byte* data) override { std::free(data); }

  const DeviceInfo info_ = {.id = "cpu", .name = ProcessorName(), .shares_host_memory = true};
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Device> NewCpuDevice() { return std::make_unique<cpu::CpuDevice>(); }

}  // namespace tercet
