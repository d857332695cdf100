#include "engine/package/graph.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/checkpoint.h"

namespace tercet::package {

// Tarjan's algorithm.
Graph Components(const Graph& graph) {
  constexpr uint32_t kDone = UINT32_MAX;
  struct Visit {
    uint32_t node;
    uint32_t height;  // Of `open`, with this node on top.
    size_t edge = 0;
  };
  Graph components;
  std::vector<uint32_t> low(
      graph.size());  // The least height that a node reaches. 0 if it is unseen.
  std::vector<uint32_t> open;
  std::vector<Visit> path;
  const auto enter = [&](uint32_t node) {
    open.push_back(node);
    low[node] = static_cast<uint32_t>(open.size());
    path.push_back({node, low[node]});
  };
  for (uint32_t root = 0; root < graph.size(); ++root) {
    if (low[root] == 0) enter(root);
    while (!path.empty()) {
      Checkpoint();
      Visit& at = path.back();
      if (at.edge < graph[at.node].size()) {
        if (const uint32_t next = graph[at.node][at.edge]; low[next] == 0) {
          enter(next);
        } else {
          low[at.node] = std::min(low[at.node], low[next]);
          ++at.edge;
        }
        continue;
      }
      if (low[at.node] == at.height) {
        for (const uint32_t node :
             components.emplace_back(open.begin() + at.height - 1, open.end()))
          low[node] = kDone;
        open.resize(at.height - 1);
      }
      path.pop_back();
    }
  }
  return components;
}

Graph MethodOrders(const Graph& bases) {
  Graph orders(bases.size());
  for (const std::vector<uint32_t>& component : Components(bases)) {
    for (const uint32_t node : component) {
      std::vector<std::span<const uint32_t>> lists;
      const auto own = std::span(bases[node]).first(std::min(bases[node].size(), kMaxAncestors));
      for (const uint32_t base : own) lists.emplace_back(orders[base]);
      lists.push_back(own);
      std::vector<uint32_t> order = {node};
      const auto is_free = [&](std::span<const uint32_t> list) {
        Checkpoint(std::ssize(lists));
        return std::ranges::none_of(
            lists, [&](auto other) { return std::ranges::count(other.subspan(1), list[0]) > 0; });
      };
      while (order.size() < kMaxAncestors) {
        for (std::span<const uint32_t>& list : lists) {
          while (!list.empty() && std::ranges::count(order, list[0]) > 0) list = list.subspan(1);
        }
        std::erase_if(lists, [](auto list) { return list.empty(); });
        if (lists.empty()) break;
        const auto next = std::ranges::find_if(lists, is_free);
        order.push_back((next != lists.end() ? *next : lists[0])[0]);
      }
      orders[node] = std::move(order);
    }
  }
  return orders;
}

}  // namespace tercet::package
