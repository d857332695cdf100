#include "engine/collections/segment.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/checkpoint.h"
#include "base/indexed_items.h"
#include "engine/collections/code_label.h"
#include "engine/collections/metadata.h"

namespace tercet {

Segment::Segment(std::span<RecordView> records, size_t dimensions)
    : dimensions_(dimensions),
      vectors_(records.size() * dimensions),
      factors_(records.size()),
      starts_{0} {
  std::ranges::sort(records, {}, &RecordView::id);
  starts_.reserve(kStrings * size() + 1);
  for (size_t row = 0; row < size(); ++row) {
    const RecordView& record = records[row];
    if (row + 1 < size())
      Prefetch(reinterpret_cast<const float*>(records[row + 1].vector.data()), dimensions);
    std::memcpy(vectors_.data() + row * dimensions, record.vector.data(), record.vector.size());
    factors_[row] = UnitFactor(vector(row), dimensions);
    if (record.metadata.ends_with(kPendingEnding) &&
        record.vector.find_first_not_of('\0') == std::string_view::npos)
      pending_rows_.push_back(row);
    const std::string fields = PackMetadata(record.metadata).value_or("");
    for (const std::string_view part :
         {record.id, record.text, record.metadata, std::string_view(fields)}) {
      strings_ += part;
      starts_.push_back(strings_.size());
    }
  }
  strings_.shrink_to_fit();
  index_bytes_ = size() * (sizeof(double) + kStrings * sizeof(uint32_t));
}

template <typename T, typename Make>
const T& Segment::Get(Lazy<T>& lazy, const Make& make) {
  const std::lock_guard lock(lazy.mutex);
  const Uninterrupted shared;
  return lazy.value ? *lazy.value : lazy.value.emplace(make());
}

RecordView Segment::record(size_t row) const {
  return {id(row),
          text(row),
          String(row, 2),
          {reinterpret_cast<const char*>(vector(row)), dimensions_ * sizeof(float)}};
}

std::optional<uint32_t> Segment::Find(std::string_view wanted) const {
  if (wanted < id(0) || wanted > id(size() - 1)) return std::nullopt;
  const auto& rows = Get(rows_by_id_, [&] {
    absl::flat_hash_map<std::string_view, uint32_t> all(size());
    for (uint32_t row = 0; row < size(); ++row) all.emplace(id(row), row);
    index_bytes_ += 25 * all.capacity();
    return all;
  });
  const auto found = rows.find(wanted);
  return found != rows.end() ? std::optional(found->second) : std::nullopt;
}

std::span<const Segment::HashedRow> Segment::FindChunks(uint64_t text_hash) const {
  const auto& rows = Get(chunks_by_text_, [&] {
    std::vector<HashedRow> all;
    for (uint32_t row = 0; row < size(); ++row) {
      if (!is_pending(row) && !CodeLabel(fields(row)).path.empty())
        all.emplace_back(Hash(text(row)), row);
    }
    std::ranges::sort(all);
    index_bytes_ += sizeof(HashedRow) * all.capacity();
    return all;
  });
  return std::ranges::equal_range(rows, text_hash, {}, &HashedRow::first);
}

uint32_t Segment::After(std::string_view last) const {
  const auto rows = std::views::iota(0U, static_cast<uint32_t>(size()));
  return *std::ranges::partition_point(rows, [&](uint32_t row) { return id(row) <= last; });
}

const Segment::Codes& Segment::codes() const {
  return Get(codes_, [&] {
    Codes codes = {std::vector<float>(dimensions_), {size(), dimensions_}};
    std::vector<float> unit(dimensions_);
    const Pieces sample = {size(), size() / 512 + 1};
    for (size_t i = 0; i < sample.number(); ++i) {
      const size_t row = sample[i].begin;
      ScaleAndShift(vector(row), factors_[row] / static_cast<double>(sample.number()), nullptr,
                    dimensions_, unit.data());
      std::ranges::transform(codes.mean, unit, codes.mean.begin(), std::plus());
    }
    for (size_t row = 0; row < size(); ++row) {
      if (row + 1 < size()) Prefetch(vector(row + 1), dimensions_);
      ScaleAndShift(vector(row), factors_[row], codes.mean.data(), dimensions_, unit.data());
      codes.rows.Set(row, unit.data());
    }
    index_bytes_ += codes.rows.bytes();
    return codes;
  });
}

const WordIndex& Segment::names() const {
  return Get(names_, [&] {
    WordIndex index(size(), [&](size_t row) { return CodeLabel(fields(row)).name; });
    index_bytes_ += index.bytes();
    return index;
  });
}

const WordIndex& Segment::words() const {
  return Get(words_, [&] {
    WordIndex index(size(), [&](size_t row) { return text(row); });
    index_bytes_ += index.bytes();
    return index;
  });
}

absl::StatusOr<const uint16_t*> Segment::OnGpu(Workspace& workspace) const {
  return gpu_copy_.On(workspace, size(), dimensions_, [&](size_t row, float* out) {
    ScaleAndShift(vector(row), factors_[row], nullptr, dimensions_, out);
  });
}

}  // namespace tercet
