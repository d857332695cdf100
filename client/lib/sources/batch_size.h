// Sizes the batches of writes to take about a second, which is all that an interruption loses.

#ifndef TERCET_CLIENT_LIB_SOURCES_BATCH_SIZE_H_
#define TERCET_CLIENT_LIB_SOURCES_BATCH_SIZE_H_

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace tercet::sources {

class BatchSize {
 public:
  using Clock = std::chrono::steady_clock;

  // Writes that embed nothing can start large.
  explicit BatchSize(bool embeds = true) : bytes_(embeds ? kMinBytes : kMaxBytes / 4) {}

  size_t bytes() const { return bytes_; }

  // Call it when a batch of `sent` bytes, begun at `start`, has been written.
  void Adjust(size_t sent, Clock::time_point start) {
    const bool quick = Clock::now() - start < std::chrono::seconds(1);
    bytes_ = std::clamp(quick ? 2 * sent : sent / 2, kMinBytes, kMaxBytes);
  }

 private:
  static constexpr size_t kMinBytes = 32 << 10;
  static constexpr size_t kMaxBytes = 16 << 20;

  size_t bytes_;
};

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_BATCH_SIZE_H_
