#include "kernels/cuda/cuda_stream.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "base/status.h"
#include "kernels/cuda/ops.h"

namespace tercet::cuda {
namespace {

// The size that NVIDIA recommends for Hopper. Given a workspace, cuBLAS allocates nothing.
constexpr size_t kBlasWorkspaceBytes = size_t{32} << 20;

void Run(const Copy& op, Context& context) {
  const cudaMemcpyKind kind =
      op.direction == Copy::kUpload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  context.Check(cudaMemcpyAsync(op.to, op.from, op.bytes, kind, context.stream), "cudaMemcpyAsync");
}

// Adds the time of each batch's ops to the totals. An event after every op would slow the batch, so
// most batches are timed whole, and share their time out as the last sampled one of their kind did.
// A batch's kind is its first op that is not a copy.
class OpTimer {
 public:
  OpTimer() = default;
  OpTimer(const OpTimer&) = delete;
  OpTimer& operator=(const OpTimer&) = delete;
  ~OpTimer() {
    if (any_stream_hung) return;
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
  }

  void Before(const Op& op, Context& context) {
    if (kind_ == nullptr && !std::holds_alternative<Copy>(op)) kind_ = &kinds_[op.index()];
    if (ops_.empty() || sampled()) Record(context);
    ops_.push_back(op);
  }

  void AfterAll(Context& context) {
    if (!ops_.empty()) Record(context);
  }

  // Call it once the stream has finished.
  void AddTo(OpTotals& totals, Context& context) {
    if (!ops_.empty() && context.status.ok()) {
      const bool was_sampled = sampled();
      Kind& kind = kind_ != nullptr ? *kind_ : kinds_[ops_[0].index()];
      if (was_sampled) Sample(kind, context);
      // It is never 0, since it divides.
      const auto weight = [&](const Op& op) { return kind.last_sampled[op.index()] + 1e-9; };
      double expected = 0;
      for (const Op& op : ops_) expected += weight(op);
      const double factor = Seconds(0, recorded_ - 1, context) / expected;
      for (const Op& op : ops_) totals.Add(op, weight(op) * factor);
      const bool has_new_op = std::ranges::any_of(
          ops_, [&](const Op& op) { return kind.last_sampled[op.index()] == 0; });
      kind.batches = has_new_op && !was_sampled ? 0 : kind.batches + 1;
    }
    kind_ = nullptr;
    ops_.clear();
    recorded_ = 0;
  }

 private:
  static constexpr int kBatchesPerSample = 16;

  struct Kind {
    uint64_t batches = 0;
    std::array<double, kOpNames.size()> last_sampled = {};  // The mean seconds of each op.
  };

  bool sampled() const { return kind_ == nullptr || kind_->batches % kBatchesPerSample == 0; }

  // Events are kept for later batches.
  void Record(Context& context) {
    if (events_.size() == recorded_) {
      cudaEvent_t event = nullptr;
      context.Check(cudaEventCreate(&event), "cudaEventCreate");
      if (event != nullptr) events_.push_back(event);
    }
    if (context.status.ok())
      context.Check(cudaEventRecord(events_[recorded_++], context.stream), "cudaEventRecord");
  }

  double Seconds(size_t from, size_t to, Context& context) const {
    float milliseconds = 0;
    context.Check(cudaEventElapsedTime(&milliseconds, events_[from], events_[to]),
                  "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

  void Sample(Kind& kind, Context& context) {
    std::array<int, kOpNames.size()> counts = {};
    for (size_t i = 0; i < ops_.size(); ++i) {
      double& mean = kind.last_sampled[ops_[i].index()];
      mean += (Seconds(i, i + 1, context) + 1e-9 - mean) / ++counts[ops_[i].index()];
    }
  }

  std::vector<Op> ops_;
  std::vector<cudaEvent_t> events_;
  size_t recorded_ = 0;
  std::array<Kind, kOpNames.size()> kinds_;
  Kind* kind_ = nullptr;  // Of the batch under way.
};

class CudaStream : public Stream {
 public:
  CudaStream(Device& device, DeviceState& state, Buffer workspace)
      : device_(device), state_(state), workspace_(std::move(workspace)) {}

  ~CudaStream() override {
    if (any_stream_hung) return;
    cudaSetDevice(state_.ordinal);
    if (context_.blas != nullptr) cublasDestroy(context_.blas);
    for (cudaStream_t stream : {bulk_, urgent_}) {
      if (stream != nullptr) cudaStreamDestroy(stream);
    }
  }

  absl::Status Open() {
    int lowest = 0;
    int highest = 0;
    context_.Check(cudaDeviceGetStreamPriorityRange(&lowest, &highest),
                   "cudaDeviceGetStreamPriorityRange");
    for (const auto& [stream, priority] : {std::pair(&bulk_, lowest), {&urgent_, highest}}) {
      context_.Check(cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking, priority),
                     "cudaStreamCreate");
    }
    RETURN_IF_ERROR(context_.status);
    RETURN_IF_ERROR(ToStatus(cublasCreate(&context_.blas), "cublasCreate"));
    // Without this mode, cuBLAS could keep a split product's partial sums in half precision.
    context_.Check(
        cublasSetMathMode(context_.blas, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "cublasSetMathMode");
    Use(bulk_);
    return context_.status;
  }

  void Enqueue(const Op& op) override {
    if (!Select()) return;
    context_.tensor_cores = device_.tensor_cores();
    timer_.Before(op, context_);
    std::visit([this](const auto& one) { Run(one, context_); }, op);
  }

  // Polls, since no CUDA wait takes a deadline. It does not sleep at first, so that short batches
  // return quickly.
  absl::Status Finish(Clock::time_point deadline) override {
    if (Select()) timer_.AfterAll(context_);
    const Clock::time_point eager_until =
        Clock::now() + std::chrono::microseconds(interactive() ? 3000 : 200);
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(context_.stream)) == cudaErrorNotReady) {
      const Clock::time_point now = Clock::now();
      if (now >= deadline) {
        any_stream_hung = state_.hung = true;
        return absl::DeadlineExceededError("a CUDA stream hung");
      }
      if (now < eager_until) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
    // The stream's own failure outranks a lack of memory, which could be retried.
    if (state != cudaSuccess) context_.status = ToStatus(state, "a CUDA stream failed");
    timer_.AddTo(device_.op_totals(), context_);
    return std::exchange(context_.status, {});
  }

  void SetInteractive(bool wanted) override {
    if (wanted == interactive()) return;
    std::atomic_ref(*state_.interactive_on_host) += wanted ? 1 : -1;
    Select();
    Use(wanted ? urgent_ : bulk_);
  }

  void Yield() override {
    if (!interactive() && Select()) PauseWhile(state_.interactive_on_device, context_);
  }

 private:
  bool interactive() const { return context_.stream == urgent_; }

  // The current device belongs to the thread, and a stream may change threads. Returns false after
  // any failure.
  bool Select() {
    context_.Check(cudaSetDevice(state_.ordinal), "cudaSetDevice");
    return context_.status.ok();
  }

  void Use(cudaStream_t stream) {
    context_.stream = stream;
    // Set the stream first, since that resets the workspace.
    context_.Check(cublasSetStream(context_.blas, stream), "cublasSetStream");
    context_.Check(cublasSetWorkspace(context_.blas, workspace_.get(), kBlasWorkspaceBytes),
                   "cublasSetWorkspace");
  }

  Device& device_;
  DeviceState& state_;
  Buffer workspace_;
  cudaStream_t bulk_ = nullptr;
  cudaStream_t urgent_ = nullptr;
  Context context_;
  OpTimer timer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Stream>> NewCudaStream(Device& device, DeviceState& state) {
  ASSIGN_OR_RETURN(Buffer workspace, device.Allocate(Memory::kDevice, kBlasWorkspaceBytes));
  auto stream = std::make_unique<CudaStream>(device, state, std::move(workspace));
  RETURN_IF_ERROR(stream->Open());
  return stream;
}

}  // namespace tercet::cuda
