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
struct Part {
  explicit Part(std::shared_ptr<const Segment> whole)
      : segment(std::move(whole)), count(segment->size()) {}

  bool Has(size_t row) const {
    return hidden == nullptr || ((*hidden)[row / 32] >> row % 32 & 1) == 0;
  }
  // The same without `rows`, which it has.
  Part Without(std::span<const uint32_t> rows) const;
  Part Where(absl::FunctionRef<bool(uint32_t row)> keep) const;

  std::shared_ptr<const Segment> segment;
  std::shared_ptr<const std::vector<uint32_t>>
      hidden;    // A bit for each row, as TopK takes. May be null.
  size_t count;  // Of the rows that it has.
};

struct Snapshot {
  std::optional<Ref> Find(std::string_view id) const;

  // Calls `visit` in order of id, from the first id greater than `after`, for as long as it holds.
  void InOrder(std::string_view after, absl::FunctionRef<bool(Ref)> visit) const;
  std::vector<Ref> All() const;

  // What follows from deleting `removed` and then writing `added`, whose ids are distinct.
  Snapshot After(std::span<const std::string> removed, std::span<const Record> added) const;
  // By how many bytes that makes the records larger, if it does. Each is counted with a vector.
  size_t Growth(std::span<const std::string> removed, std::span<const Record> added) const;

  // Adds records with new ids, in as many segments as they need.
  void Append(std::span<RecordView> records);

  // Brings `info.items` up to date.
  void Recount();

  CollectionInfo info;
  std::vector<Part> parts;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SNAPSHOT_H_
