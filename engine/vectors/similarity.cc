#include "engine/vectors/similarity.h"

#include <algorithm>
#include <vector>

#include "kernels/weights.h"

namespace tercet {
namespace {

absl::Status ComputeTile(const Matrix& left, Range rows, const Matrix& right, Range columns,
                         Workspace& workspace, Matrix& out) {
  const size_t dimensions = left.dimensions;
  const WeightPacker packer(workspace.device().info(), dimensions, columns.size());
  const size_t cells = rows.size() * columns.size();
  RETURN_IF_ERROR(workspace.Begin(
      {MemoryNeed::Arrays(3, sizeof(float) * (packer.size() + rows.size() * dimensions + cells))}));
  const Staged<float> x = workspace.Stage<float>(rows.size() * dimensions);
  const Staged<float> y = workspace.Stage<float>(packer.size());
  for (size_t i = 0; i < rows.size(); ++i)
    ToUnit(left.row(rows.begin + i), dimensions, x.host + i * dimensions);
  std::fill_n(y.host, packer.size(), 0.0F);
  std::vector<float> unit(dimensions);
  for (size_t i = 0; i < columns.size(); ++i) {
    ToUnit(right.row(columns.begin + i), dimensions, unit.data());
    packer.SetColumn(i, unit.data(), y.host);
  }
  workspace.Upload();
  const Staged<float> scores = workspace.Stage<float>(cells);
  workspace.Enqueue(MatMul{.x = x.device,
                           .weights = y.device,
                           .rows = static_cast<int>(rows.size()),
                           .inner = static_cast<int>(dimensions),
                           .columns = static_cast<int>(columns.size()),
                           .out = scores.device,
                           .transposed = packer.transposed()});
  RETURN_IF_ERROR(workspace.Finish());
  for (size_t i = 0; i < rows.size(); ++i) {
    std::ranges::transform(std::span(scores.host + i * columns.size(), columns.size()),
                           out.row(rows.begin + i) + columns.begin,
                           [](float score) { return std::clamp(score, -1.0F, 1.0F); });
  }
  return absl::OkStatus();
}

}  // namespace

Async<absl::StatusOr<Execution>> ComputeCosines(const Matrix& left, const Matrix& right,
                                                TaskLane& device, const CallContext& context,
                                                Matrix& out) {
  const size_t side = std::clamp<size_t>((1 << 19) / left.dimensions, 64, 1024);
  const Pieces rows = {left.rows(), side};
  const Pieces columns = {right.rows(), side};
  const Affinity affinity = {.bus_bound = IsBusBound(left.rows(), right.rows())};
  co_return co_await device.ForEach(
      rows.number() * columns.number(), context,
      [&](const Item& item, Workspace& workspace) {
        return ComputeTile(left, rows[item.index / columns.number()], right,
                           columns[item.index % columns.number()], workspace, out);
      },
      affinity);
}

}  // namespace tercet
