// Lays out clusters as discs in a plane. Clusters that are alike lie near each other, and so do the
// items within one.

#ifndef TERCET_CLIENT_LIB_COLLECTIONS_CODE_MAP_H_
#define TERCET_CLIENT_LIB_COLLECTIONS_CODE_MAP_H_

#include <complex>
#include <span>
#include <vector>

#include "client/lib/collections/item_groups.h"

namespace tercet::collections {

using Point = std::complex<double>;

struct Disc {
  Point centre;
  double radius;              // Each member has an area of pi.
  std::vector<Point> places;  // Of its members.
};

// Each cluster has members, and they have their vectors.
std::vector<Disc> LayOut(std::span<const ItemCluster> clusters);

}  // namespace tercet::collections

#endif  // TERCET_CLIENT_LIB_COLLECTIONS_CODE_MAP_H_
