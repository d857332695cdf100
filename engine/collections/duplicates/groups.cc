#include "engine/collections/duplicates/groups.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tercet {

Groups::Groups(size_t items) {
  for (uint32_t i = 0; i < items; ++i) {
    parents_.push_back(i);
    members_.push_back({i, i, -HUGE_VALF});
  }
}

uint32_t Groups::Root(uint32_t item) {
  while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
  return item;
}

void Groups::Link(uint32_t a, uint32_t b, float similarity) {
  for (const auto& [one, other] : {std::pair(a, b), {b, a}}) {
    if (similarity > members_[one].similarity) members_[one] = {one, other, similarity};
  }
  const auto [low, high] = std::minmax({Root(a), Root(b)});
  parents_[high] = low;
}

std::vector<std::vector<Groups::Member>> Groups::All() {
  std::vector<std::vector<Member>> groups(members_.size());
  for (const Member& member : members_) {
    if (member.nearest != member.item) groups[Root(member.item)].push_back(member);
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

}  // namespace tercet
