// A collection as it stood after one write. A later write makes another, which shares most of its
// segments, so readers take no lock and never see half of a batch.

#ifndef TERCET_ENGINE_COLLECTIONS_SNAPSHOT_H_
#define TERCET_ENGINE_COLLECTIONS_SNAPSHOT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/collections/filter.h"
#include "engine/collections/segment.h"

namespace tercet {

// A segment, less the rows that were deleted or filtered out.
struct SegmentView {
  explicit SegmentView(std::shared_ptr<const Segment> whole)
      : segment(std::move(whole)), count(segment->size()) {}

  bool Has(size_t row) const {
    return hidden == nullptr || ((*hidden)[row / 32] >> row % 32 & 1) == 0;
  }
  // A copy with `rows` hidden too. They must be visible in this view.
  SegmentView Without(std::span<const uint32_t> rows) const;
  SegmentView Where(absl::FunctionRef<bool(uint32_t row)> keep) const;

  std::shared_ptr<const Segment> segment;
  // A set bit hides its row. The layout is that of PackedRows::hidden. May be null.
  std::shared_ptr<const std::vector<uint32_t>> hidden;
  size_t count;  // How many rows are visible.
};

struct Snapshot {
  std::optional<ItemRef> Find(std::string_view id) const;
  // The vector of any chunk of a source file that has this text. Empty if there is none.
  std::string_view VectorOfText(std::string_view text) const;
  // How many items have no vector yet.
  int64_t CountPending() const;

  // Calls `visit` on the items whose id is greater than `after`, in order, until it returns false.
  void InOrder(std::string_view after, absl::FunctionRef<bool(ItemRef)> visit) const;
  std::vector<ItemRef> All() const;

  // The snapshot that results from deleting `removed` and then writing `added`, whose ids are
  // distinct.
  Snapshot After(std::span<const std::string> removed, std::span<const Record> added) const;
  // How many bytes of records that change would add, or 0. Each record counts as having a vector.
  size_t Growth(std::span<const std::string> removed, std::span<const Record> added) const;

  // Adds records with new ids, in as many segments as they need.
  void Append(std::span<RecordView> records);

  // Brings `info.items` up to date.
  void Recount();

  CollectionInfo info;
  std::vector<SegmentView> parts;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SNAPSHOT_H_
