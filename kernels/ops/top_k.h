// The highest scores in each tile of each row.

#ifndef TERCET_KERNELS_OPS_TOP_K_H_
#define TERCET_KERNELS_OPS_TOP_K_H_

#include <cstdint>

#include "kernels/host_device.h"

namespace tercet {

inline constexpr int kTopKTile = 1024;

TERCET_HD constexpr int TopKTiles(int columns) { return (columns + kTopKTile - 1) / kTopKTile; }

struct Scored {
  float score;
  int32_t column;  // -1 once a tile has no more.
};

// Each tile's come highest first, and of equal ones the first column first. Scores are finite.
struct TopK {
  const float* scores;     // [rows, columns]
  const float* offsets;    // [columns], added to them; may be null
  const uint32_t* hidden;  // [rows, tiles * 32]: a bit for each column to pass over; may be null
  int rows;
  int columns;
  int k;        // At most kTopKTile.
  Scored* out;  // [rows, tiles, k]
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_TOP_K_H_
