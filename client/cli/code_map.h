// Lays out clusters as discs in a plane. Clusters that are alike lie near each other, and so do the
// items within one.

#ifndef TERCET_CLIENT_CLI_CODE_MAP_H_
#define TERCET_CLIENT_CLI_CODE_MAP_H_

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "client/cpp/client.h"

namespace tercet::cli {

struct ItemCluster {
  struct Member {
    v1::Item item;
    float distance;  // From the centroid.
  };

  std::vector<std::string> names;
  std::vector<Member> members;
};

using Point = std::complex<double>;

struct Disc {
  Point centre;
  double radius;              // Each member has an area of pi.
  std::vector<Point> places;  // Of its members.
};

// Each cluster has members, and they have their vectors.
std::vector<Disc> LayOut(std::span<const ItemCluster> clusters);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_CODE_MAP_H_
