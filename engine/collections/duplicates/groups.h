// Items that are linked by likeness, directly or through others.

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
    uint32_t nearest;  // Of those that it was linked to, the most alike.
    float similarity;
  };

  explicit Groups(size_t items);

  void Link(uint32_t a, uint32_t b, float similarity);

  // Those of two or more. Members are in order, and groups in that of their first members.
  std::vector<std::vector<Member>> All();

 private:
  uint32_t Root(uint32_t item);

  std::vector<uint32_t> parents_;
  std::vector<Member> members_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_GROUPS_H_
