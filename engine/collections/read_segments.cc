#include "engine/collections/read_segments.h"

#include <algorithm>
#include <array>
#include <future>
#include <memory>
#include <span>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

// The records of one segment. Their memory is reused for a later one.
struct ReadBuffer {
  void Add(const RecordView& view) {
    Record& record = count < records.size() ? records[count] : records.emplace_back();
    record.id = view.id;
    record.text = view.text;
    record.metadata = view.metadata;
    record.vector = view.vector;
    ++count;
    bytes += view.bytes();
  }

  std::shared_ptr<Segment> TakeSegment(size_t dimensions) {
    std::vector<RecordView> views(std::exchange(count, 0));
    bytes = 0;
    std::ranges::transform(std::span(records).first(views.size()), views.begin(), ViewOf);
    return std::make_shared<Segment>(views, dimensions);
  }

  std::vector<Record> records;
  size_t count = 0;
  size_t bytes = 0;
  std::future<std::shared_ptr<Segment>> made;  // Last, since destroying it waits for its thread.
};

}  // namespace

absl::StatusOr<std::vector<SegmentView>> ReadSegments(
    Store& store, const CollectionInfo& info, absl::FunctionRef<void(const Segment&)> prepare) {
  std::vector<SegmentView> parts;
  std::array<ReadBuffer, 3> buffers;
  size_t filling = 0;
  const auto hand_over = [&](std::launch policy) {
    ReadBuffer& full = buffers[filling];
    if (full.count > 0) {
      full.made = std::async(policy, [&full, &info, prepare] {
        std::shared_ptr<Segment> segment = full.TakeSegment(info.dimensions);
        prepare(*segment);
        return segment;
      });
    }
    filling = (filling + 1) % buffers.size();
    if (buffers[filling].made.valid()) parts.emplace_back(buffers[filling].made.get());
  };
  RETURN_IF_ERROR(store.Read(info, [&](const RecordView& view) {
    ReadBuffer& buffer = buffers[filling];
    buffer.Add(view);
    if (Segment::IsFull(buffer.count, buffer.bytes))
      hand_over(std::launch::async | std::launch::deferred);
  }));
  // A collection of one segment needs no thread.
  for (size_t i = 0; i < buffers.size(); ++i) hand_over(std::launch::deferred);
  return parts;
}

}  // namespace tercet
