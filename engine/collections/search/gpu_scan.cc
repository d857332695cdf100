#include "engine/collections/search/gpu_scan.h"

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

// For the staging of all the passes between two waits, and for the scratch of each.
constexpr size_t kScanBytes = size_t{30} << 20;

size_t GroupsIn(const SegmentView& part) {
  return Pieces{part.segment->size(), kGroupRows}.number();
}

// One TopK op, for some of a scan's queries.
class ScanPass {
 public:
  // It takes as many of `selections` as fit in `bytes`, and at least one.
  ScanPass(const GpuScan& scan, std::span<Selection* const> selections, size_t bytes)
      : scan_(&scan), dimensions_(scan.parts[0]->segment->dimensions()) {
    size_t groups = 0;
    for (const SegmentView* part : scan.parts) {
      first_groups_.push_back(static_cast<int32_t>(groups));
      groups += GroupsIn(*part);
    }
    size_t k = 0;
    for (const Selection* selection : selections) k = std::max(k, selection->k());
    k = std::min(k, groups * kGroupRows);
    op_ = {.part_count = static_cast<int>(scan.parts.size()),
           .groups = static_cast<int>(groups),
           .dimensions = PaddedDimensions(static_cast<int>(dimensions_)),
           .k = static_cast<int>(k),
           .capacity = static_cast<int>(std::min(2 * k + 128, groups * kGroupRows))};
    size_t most = bytes / std::max(QueryBytes(), sizeof(float) * groups);
    most =
        std::max<size_t>(1, most > 64 ? most / 64 * 64 : most);  // The kernel takes 64 at a time.
    selections_ = selections.first(std::min(most, selections.size()));
    op_.query_count = static_cast<int>(selections_.size());
  }

  size_t size() const { return selections_.size(); }

  MemoryNeed Need() const {
    const size_t table = sizeof(PackedRows) * op_.part_count + sizeof(uint32_t) * op_.groups;
    return {MemoryNeed::Arrays(7, table + QueryBytes() * size() + kPackedRows * RowBytes()),
            sizeof(float) * op_.groups * size()};
  }

  void StageInputs(Workspace& workspace) {
    const Staged<PackedRows> parts = workspace.Stage<PackedRows>(op_.part_count);
    for (size_t i = 0; i < scan_->parts.size(); ++i) {
      const SegmentView& part = *scan_->parts[i];
      parts.host[i] = {scan_->vectors[i], nullptr, static_cast<int32_t>(part.segment->size()),
                       first_groups_[i]};
      if (part.hidden == nullptr) continue;
      const Staged<uint32_t> hidden = workspace.Stage<uint32_t>(GroupsIn(part), sizeof(uint32_t));
      std::copy_n(part.hidden->begin(), GroupsIn(part), hidden.host);
      parts.host[i].hidden = hidden.device;
    }
    const size_t halves = AlignUp(size(), kPackedRows) * op_.dimensions;
    const Staged<uint16_t> queries = workspace.Stage<uint16_t>(halves);
    const Staged<float> least = workspace.Stage<float>(size());
    std::fill_n(queries.host, halves, 0);
    std::vector<float> unit(dimensions_);
    for (int i = 0; i < op_.query_count; ++i) {
      ToUnit(selections_[i]->vector(), dimensions_, unit.data());
      PackRow(unit.data(), static_cast<int>(dimensions_), i, queries.host);
      least.host[i] = selections_[i]->floor();
    }
    op_.parts = parts.device;
    op_.queries = queries.device;
    op_.least = least.device;
  }

  void Enqueue(float* scratch, Workspace& workspace) {
    counts_ = workspace.Stage<uint32_t>(size());
    found_ = workspace.Stage<Scored>(size() * op_.capacity);
    marked_ = workspace.Stage<uint32_t>(size() * op_.marked_words());
    op_.maxima = scratch;
    op_.counts = counts_.device;
    op_.found = found_.device;
    op_.marked = marked_.device;
    workspace.Enqueue(op_);
  }

  void OfferResults() const {
    const float error = HalfDotError(op_.dimensions);
    for (size_t i = 0; i < size(); ++i) {
      if (std::cmp_greater(counts_.host[i], op_.capacity)) {
        OfferGroups(*selections_[i], marked_.host + i * op_.marked_words());
        continue;
      }
      for (const Scored& one : std::span(found_.host + i * op_.capacity, counts_.host[i]))
        Offer(*selections_[i], one.row, one.score - error, one.score + error);
    }
  }

 private:
  size_t RowBytes() const { return sizeof(uint16_t) * op_.dimensions; }
  size_t QueryBytes() const {
    return RowBytes() + sizeof(Scored) * op_.capacity + sizeof(uint32_t) * (op_.marked_words() + 2);
  }

  void Offer(Selection& selection, int32_t place, float low, float high) const {
    const auto first = std::ranges::upper_bound(first_groups_, place / kGroupRows) - 1;
    const SegmentView& part = *scan_->parts[first - first_groups_.begin()];
    const uint32_t row = place - *first * kGroupRows;
    if (row < part.segment->size() && part.Has(row))
      selection.Offer({part.segment.get(), row}, low, high);
  }

  // For a query with too many near ties to list.
  void OfferGroups(Selection& selection, const uint32_t* marked) const {
    for (int32_t group = 0; group < op_.groups; ++group) {
      for (int i = 0; i < kGroupRows && (marked[group / 32] >> group % 32 & 1) != 0; ++i)
        Offer(selection, group * kGroupRows + i, -2, 2);
    }
  }

  const GpuScan* scan_;
  size_t dimensions_;
  std::span<Selection* const> selections_;
  std::vector<int32_t> first_groups_;
  TopK op_ = {};
  Staged<uint32_t> counts_ = {};
  Staged<Scored> found_ = {};
  Staged<uint32_t> marked_ = {};
};

absl::Status RunPasses(std::span<ScanPass> passes, MemoryNeed need, Workspace& workspace) {
  RETURN_IF_ERROR(workspace.Begin(need));
  for (ScanPass& pass : passes) pass.StageInputs(workspace);
  workspace.Upload();
  auto* const scratch = workspace.Scratch<float>(need.scratch / sizeof(float));
  for (ScanPass& pass : passes) {
    pass.Enqueue(scratch, workspace);
    workspace.Yield();
  }
  RETURN_IF_ERROR(workspace.Finish());
  for (const ScanPass& pass : passes) pass.OfferResults();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> MakeResident(GpuScan& scan, Workspace& workspace) {
  size_t missing = 0;
  for (const SegmentView* part : scan.parts) {
    const Segment& segment = *part->segment;
    if (!segment.gpu_copy().IsOn(workspace.device()))
      missing += GpuCopy::BytesFor(segment.size(), segment.dimensions());
  }
  ASSIGN_OR_RETURN(const bool room, HasRoom(workspace.device(), missing));
  if (!room) return false;
  for (const SegmentView* part : scan.parts) {
    ASSIGN_OR_RETURN(scan.vectors.emplace_back(), part->segment->OnGpu(workspace));
    if (scan.vectors.back() == nullptr) return false;
  }
  return true;
}

absl::Status ScanOnGpu(std::span<const GpuScan> scans, Workspace& workspace) {
  const size_t bytes = kScanBytes >> workspace.halvings();
  std::vector<ScanPass> passes;
  MemoryNeed need;
  for (const GpuScan& scan : scans) {
    for (std::span rest = scan.selections; !rest.empty() && !scan.parts.empty();) {
      ScanPass pass(scan, rest, bytes);
      rest = rest.subspan(pass.size());
      if (!passes.empty() && need.staging + pass.Need().staging > bytes) {
        RETURN_IF_ERROR(RunPasses(passes, std::exchange(need, {}), workspace));
        passes.clear();
      }
      need = {need.staging + pass.Need().staging, std::max(need.scratch, pass.Need().scratch)};
      passes.push_back(std::move(pass));
    }
  }
  return passes.empty() ? absl::OkStatus() : RunPasses(passes, need, workspace);
}

}  // namespace tercet
