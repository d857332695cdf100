// Groups items that are linked as similar, directly or through others (union-find).

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_GROUPS_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tercet {

class Groups {
 public:
  struct Member {
    uint32_t item;
    uint32_t nearest;  // The most similar item that it was linked to.
    float similarity;
  };

  explicit Groups(size_t items);

  void Link(uint32_t a, uint32_t b, float similarity);
  // The same for every member of a group.
  uint32_t Root(uint32_t item);

  // The groups of two or more items. Members are in order, and groups in the order of their first
  // members.
  std::vector<std::vector<Member>> All();

 private:
  std::vector<uint32_t> parents_;
  std::vector<Member> members_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_GROUPS_H_
