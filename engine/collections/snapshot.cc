#include "engine/collections/snapshot.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/hash.h"
#include "kernels/ops/top_k.h"

namespace tercet {

SegmentView SegmentView::Without(std::span<const uint32_t> rows) const {
  if (rows.empty()) return *this;
  auto bits = hidden != nullptr
                  ? std::make_shared<std::vector<uint32_t>>(*hidden)
                  : std::make_shared<std::vector<uint32_t>>(AlignUp(segment->size(), 32) / 32);
  for (const uint32_t row : rows) (*bits)[row / 32] |= 1U << row % 32;
  SegmentView rest = *this;
  rest.hidden = std::move(bits);
  rest.count -= rows.size();
  return rest;
}

SegmentView SegmentView::Where(absl::FunctionRef<bool(uint32_t)> keep) const {
  std::vector<uint32_t> others;
  for (uint32_t row = 0; row < segment->size(); ++row) {
    if (Has(row) && !keep(row)) others.push_back(row);
  }
  return Without(others);
}

std::optional<ItemRef> Snapshot::Find(std::string_view id) const {
  for (const SegmentView& part : parts) {
    const std::optional<uint32_t> row = part.segment->Find(id);
    if (row && part.Has(*row)) return ItemRef{part.segment.get(), *row};
  }
  return std::nullopt;
}

std::string_view Snapshot::VectorOfText(std::string_view text) const {
  const uint64_t hash = Hash(text);
  for (const SegmentView& part : parts) {
    for (const auto& [same_hash, row] : part.segment->FindChunks(hash)) {
      if (part.Has(row) && part.segment->text(row) == text) return part.segment->record(row).vector;
    }
  }
  return {};
}

int64_t Snapshot::CountPending() const {
  int64_t count = 0;
  for (const SegmentView& part : parts)
    count += std::ranges::count_if(part.segment->pending_rows(),
                                   [&](uint32_t row) { return part.Has(row); });
  return count;
}

void Snapshot::InOrder(std::string_view after, absl::FunctionRef<bool(ItemRef)> visit) const {
  struct Cursor {
    bool operator<(const Cursor& other) const { return id > other.id; }
    std::string_view id;
    const SegmentView* part;
    uint32_t row;
  };
  std::priority_queue<Cursor> cursors;
  const auto push = [&](const SegmentView& part, uint32_t row) {
    while (row < part.segment->size() && !part.Has(row)) ++row;
    if (row < part.segment->size()) cursors.push({part.segment->id(row), &part, row});
  };
  for (const SegmentView& part : parts) push(part, part.segment->After(after));
  while (!cursors.empty()) {
    const Cursor next = cursors.top();
    cursors.pop();
    if (!visit({next.part->segment.get(), next.row})) return;
    push(*next.part, next.row + 1);
  }
}

std::vector<ItemRef> Snapshot::All() const {
  std::vector<ItemRef> all;
  InOrder("", [&](ItemRef item) {
    all.push_back(item);
    return true;
  });
  return all;
}

void Snapshot::Append(std::span<RecordView> records) {
  while (!records.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < records.size() && !Segment::IsFull(count, bytes); ++count)
      bytes += records[count].bytes();
    parts.emplace_back(std::make_shared<Segment>(records.first(count), info.dimensions));
    records = records.subspan(count);
  }
  Recount();
}

void Snapshot::Recount() {
  info.items = 0;
  for (const SegmentView& part : parts) info.items += static_cast<int64_t>(part.count);
}

size_t Snapshot::Growth(std::span<const std::string> removed, std::span<const Record> added) const {
  size_t gained = 0;
  absl::flat_hash_set<std::string_view> ids(removed.begin(), removed.end());
  for (const Record& record : added) {
    gained += record.bytes() - record.vector.size() + info.dimensions * sizeof(float);
    ids.insert(record.id);
  }
  size_t lost = 0;
  for (const std::string_view id : ids) {
    if (const std::optional<ItemRef> old = Find(id)) lost += old->record().bytes();
  }
  return gained - std::min(gained, lost);
}

Snapshot Snapshot::After(std::span<const std::string> removed,
                         std::span<const Record> added) const {
  std::vector<SegmentView> old;
  for (const SegmentView& part : parts) {
    std::vector<uint32_t> gone;
    const auto remove = [&](std::string_view id) {
      if (const std::optional<uint32_t> row = part.segment->Find(id); row && part.Has(*row))
        gone.push_back(*row);
    };
    for (const std::string& id : removed) remove(id);
    for (const Record& record : added) remove(record.id);
    std::ranges::sort(gone);
    gone.erase(std::ranges::unique(gone).begin(), gone.end());
    old.push_back(part.Without(gone));
  }

  // A segment is rewritten once a tenth of it is deleted, which bounds the waste. A small segment
  // merges with others of its size, so an item moves a logarithmic number of times.
  Snapshot next = {info, {}};
  std::vector<RecordView> moving(added.size());
  std::ranges::transform(added, moving.begin(), ViewOf);
  std::ranges::stable_sort(old, {}, &SegmentView::count);
  for (const SegmentView& part : old) {
    const Segment& segment = *part.segment;
    const bool small = !Segment::IsFull(2 * segment.size(), 2 * segment.record_bytes());
    if (10 * part.count >= 9 * segment.size() && !(small && part.count <= 2 * moving.size())) {
      next.parts.push_back(part);
      continue;
    }
    for (size_t row = 0; row < segment.size(); ++row) {
      if (part.Has(row)) moving.push_back(segment.record(row));
    }
  }
  next.Append(moving);
  return next;
}

}  // namespace tercet
