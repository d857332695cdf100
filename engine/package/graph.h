// The algorithms on graphs that linking and planning share. None of them recurses.

#ifndef TERCET_ENGINE_PACKAGE_GRAPH_H_
#define TERCET_ENGINE_PACKAGE_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tercet::package {

// For each node, those that it points to.
using Graph = std::vector<std::vector<uint32_t>>;

// The strongly connected components. Each comes after all those that it points to.
Graph Components(const Graph& graph);

// A method order is cut after so many classes.
inline constexpr size_t kMaxAncestors = 64;

// Each class's C3 linearisation, which starts with the class itself. Where Python would refuse the
// bases, it still gives some order of them.
Graph MethodOrders(const Graph& bases);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_GRAPH_H_
