// An immutable group of some thousands of a collection's items, with their indexes.

#ifndef TERCET_ENGINE_COLLECTIONS_SEGMENT_H_
#define TERCET_ENGINE_COLLECTIONS_SEGMENT_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/pages.h"
#include "engine/collections/record.h"
#include "engine/collections/search/word_index.h"
#include "engine/vectors/gpu_copy.h"
#include "engine/vectors/matrix.h"
#include "kernels/screen.h"

namespace tercet {

// Thread-safe. Its rows are in order of id. Each index is built when it is first asked for.
class Segment {
 public:
  // The unit vectors, less their mean, rounded to int8. Real embeddings have so large a mean that
  // it would otherwise use up the range of int8.
  struct Codes {
    std::vector<float> mean;
    RowCodes rows;
  };

  // Whether a segment of this size should take no more.
  static bool IsFull(size_t rows, size_t bytes) { return rows >= kMaxRows || bytes >= kMaxBytes; }

  // The records are valid, and their ids distinct.
  Segment(std::span<RecordView> records, size_t dimensions);

  size_t size() const { return factors_.size(); }
  size_t dimensions() const { return dimensions_; }
  // The bytes of its records alone.
  size_t record_bytes() const { return vectors_.bytes() + strings_.size(); }
  // The bytes of its records and of the indexes built so far.
  size_t host_bytes() const { return record_bytes() + index_bytes_; }

  std::string_view id(size_t row) const { return String(row, 0); }
  std::string_view text(size_t row) const { return String(row, 1); }
  // The metadata, packed by PackMetadata.
  std::string_view fields(size_t row) const { return String(row, 3); }
  const float* vector(size_t row) const { return vectors_.data() + row * dimensions_; }
  double unit_factor(size_t row) const { return factors_[row]; }
  RecordView record(size_t row) const;

  // The rows that have no vector yet, in order.
  const std::vector<uint32_t>& pending_rows() const { return pending_rows_; }
  bool is_pending(uint32_t row) const { return std::ranges::binary_search(pending_rows_, row); }

  std::optional<uint32_t> Find(std::string_view id) const;
  // The hash and the row of each chunk that has a vector, and whose text has this hash.
  using HashedRow = std::pair<uint64_t, uint32_t>;
  std::span<const HashedRow> FindChunks(uint64_t text_hash) const;
  // The first row whose id is greater.
  uint32_t After(std::string_view id) const;

  const Codes& codes() const;
  const WordIndex& words() const;
  // The words of each chunk's qualified name.
  const WordIndex& names() const;
  // The unit vectors in the memory of the workspace's GPU, or null if they do not fit.
  absl::StatusOr<const uint16_t*> OnGpu(Workspace& workspace) const;
  const GpuCopy& gpu_copy() const { return gpu_copy_; }

 private:
  static constexpr size_t kMaxRows = 1 << 14;
  static constexpr size_t kMaxBytes = 48 << 20;
  static constexpr size_t kStrings = 4;

  template <typename T>
  struct Lazy {
    std::mutex mutex;
    std::optional<T> value;
  };

  std::string_view String(size_t row, size_t which) const {
    const uint32_t* at = &starts_[kStrings * row + which];
    return {strings_.data() + at[0], at[1] - at[0]};
  }
  template <typename T, typename Make>
  static const T& Get(Lazy<T>& lazy, const Make& make);

  const size_t dimensions_;
  Pages<float> vectors_;
  std::vector<double> factors_;
  std::string strings_;  // Each row's id, text, metadata and fields.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> pending_rows_;
  mutable Lazy<absl::flat_hash_map<std::string_view, uint32_t>> rows_by_id_;
  mutable Lazy<std::vector<HashedRow>> chunks_by_text_;
  mutable Lazy<Codes> codes_;
  mutable Lazy<WordIndex> words_;
  mutable Lazy<WordIndex> names_;
  mutable GpuCopy gpu_copy_;
  mutable std::atomic<size_t> index_bytes_;
};

// Points to one item. It is valid while its segment lives.
struct ItemRef {
  std::string_view id() const { return segment->id(row); }
  RecordView record() const { return segment->record(row); }
  bool is_pending() const { return segment->is_pending(row); }
  bool operator==(const ItemRef&) const = default;

  const Segment* segment;
  uint32_t row;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEGMENT_H_
