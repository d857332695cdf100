#include "client/lib/collections/code_map.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <valarray>

#include "client/lib/collections/collections.h"

namespace tercet::collections {
namespace {

using Vector = std::valarray<float>;

// Centres `rows`, and returns their mean.
Vector Centre(std::vector<Vector>& rows) {
  Vector mean(rows[0].size());
  for (const Vector& row : rows) mean += row / static_cast<float>(rows.size());
  for (Vector& row : rows) row -= mean;
  return mean;
}

// Each centred row along the two axes of greatest spread, found by power iteration on a sample.
std::vector<Point> Project(std::vector<Vector> rows) {
  std::vector<Point> points(rows.size());
  for (const Point direction : {Point(1, 0), Point(0, 1)}) {
    Vector axis = rows.back();
    for (int round = 0; round < 20; ++round) {
      Vector next(axis.size());
      for (size_t i = 0; i < rows.size(); i += rows.size() / 1000 + 1)
        next += rows[i] * (rows[i] * axis).sum();
      const float norm = std::sqrt((next * next).sum());
      axis = std::isnormal(norm) ? Vector(next / norm) : Vector(axis.size());
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const float along = (rows[i] * axis).sum();
      if (std::isfinite(along)) points[i] += direction * double{along};
      rows[i] -= axis * along;
    }
  }
  return points;
}

// Moves points to even places in a disc, cutting both sets in half across their longer side again
// and again, which keeps neighbours together.
void Spread(std::span<size_t> order, std::span<Point> slots, std::vector<Point>& points) {
  if (order.size() == 1) {
    points[order[0]] = slots[0];
    return;
  }
  const auto extent = [&](auto part) {
    const auto [low, high] = std::ranges::minmax(slots, {}, part);
    return part(high) - part(low);
  };
  const bool across =
      extent([](Point p) { return p.real(); }) >= extent([](Point p) { return p.imag(); });
  const auto along = [=](Point p) { return across ? p.real() : p.imag(); };
  std::ranges::stable_sort(slots, {}, along);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return along(points[i]); });
  const size_t half = order.size() / 2;
  Spread(order.first(half), slots.first(half), points);
  Spread(order.subspan(half), slots.subspan(half), points);
}

// A sunflower's seeds, which fill a disc evenly.
Point Seed(size_t index) {
  const auto n = static_cast<double>(index);
  return std::polar(std::sqrt(n + 0.5), n * std::numbers::pi * (3 - std::sqrt(5)));
}

// Draws the discs together, and pushes apart those that overlap.
void Pack(std::vector<Disc>& discs, double gap) {
  const int rounds = discs.size() > 300 ? 60 : 400;
  for (int round = 0; round < rounds; ++round) {
    // More strongly up and down, for a wide picture.
    for (Disc& disc : discs)
      disc.centre -= round < rounds * 3 / 4
                         ? Point(0.006 * disc.centre.real(), 0.012 * disc.centre.imag())
                         : 0;
    for (size_t i = 0; i < discs.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Point between = discs[i].centre - discs[j].centre;
        const double least = discs[i].radius + discs[j].radius + gap;
        if (std::norm(between) >= least * least) continue;
        const Point push = std::polar((least - std::abs(between)) / 2, std::arg(between));
        discs[i].centre += push;
        discs[j].centre -= push;
      }
    }
  }
}

}  // namespace

std::vector<Disc> LayOut(std::span<const ItemCluster> clusters) {
  if (clusters.empty()) return {};
  std::vector<Disc> discs;
  std::vector<Vector> centroids;
  double area = 0;
  for (const ItemCluster& cluster : clusters) {
    std::vector<Vector> rows;
    std::vector<Point> slots;
    for (const ItemCluster::Member& member : cluster.members) {
      const std::vector<float> values = Unpacked<float>(member.item.vector());
      rows.emplace_back(values.data(), values.size());
      slots.push_back(Seed(slots.size()));
    }
    centroids.push_back(Centre(rows));
    std::vector<size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    Disc& disc = discs.emplace_back(0, std::sqrt(order.size()) + 1, Project(std::move(rows)));
    Spread(order, slots, disc.places);
    area += disc.radius * disc.radius;
  }
  Centre(centroids);
  const std::vector<Point> centres = Project(centroids);
  const double reach = std::abs(std::ranges::max(centres, {}, [](Point p) { return std::abs(p); }));
  for (size_t i = 0; i < discs.size(); ++i)
    discs[i].centre =
        Seed(i) / 100.0 + (reach > 0 ? centres[i] * 2.0 * std::sqrt(area) / reach : 0);
  Pack(discs, std::sqrt(area) / 60);
  for (Disc& disc : discs) {
    for (Point& place : disc.places) place += disc.centre;
  }
  return discs;
}

}  // namespace tercet::collections
