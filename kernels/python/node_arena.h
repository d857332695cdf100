// Fixed storage for a tree under construction.

#ifndef TERCET_KERNELS_PYTHON_NODE_ARENA_H_
#define TERCET_KERNELS_PYTHON_NODE_ARENA_H_

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/python/node.h"

namespace tercet::python {

// The tree grows from the bottom. Nodes whose children are still to come can
// wait on a stack that grows from the top, so long `elif` chains need no recursion.
class NodeArena {
 public:
  // `capacity` is at least 1.
  TERCET_HD NodeArena(Node* nodes, uint32_t capacity) : nodes_(nodes), top_(capacity) {}

  // Once the arena is full it overwrites its last node, and the nodes' sizes are meaningless.
  TERCET_HD bool full() const { return full_; }
  TERCET_HD uint32_t size() const { return size_; }
  TERCET_HD Node& operator[](uint32_t index) { return nodes_[index]; }
  TERCET_HD Node& back() { return nodes_[size_ - 1]; }
  TERCET_HD void Truncate(uint32_t size) { size_ = size; }

  // Reserves room for nodes that the caller writes. Returns false if they do not fit.
  TERCET_HD bool Extend(uint32_t count) {
    full_ = full_ || count > top_ - size_;
    if (!full_) size_ += count;
    return !full_;
  }

  // Adds a node whose descendants are all the nodes from `first` on.
  TERCET_INLINE void Add(NodeKind kind, uint32_t first, uint32_t begin, uint32_t end,
                         Tag tag = Tag::kNone) {
    if (size_ == top_) [[unlikely]] {
      full_ = true;
      --size_;
    }
    nodes_[size_] = {kind, Field::kNone, tag, Origin::kTokens, size_ - first + 1, begin, end};
    ++size_;
  }

  // Sets the field of each whole subtree from `first` on that has the field `from`.
  TERCET_HD void Relabel(uint32_t first, Field from, Field to) {
    for (uint32_t i = size_; i > first && !full_; i -= nodes_[i - 1].size) {
      if (nodes_[i - 1].field == from) nodes_[i - 1].field = to;
    }
  }

  // Starts a node here, to be added by AddPending.
  TERCET_HD void PushPending(NodeKind kind, Field field, uint32_t begin) {
    if (size_ + 1 >= top_) {
      full_ = true;
      return;
    }
    nodes_[--top_] = {kind, field, Tag::kNone, Origin::kTokens, size_, begin, 0};
  }
  TERCET_HD void AddPending(uint32_t end) {
    if (full_) return;
    const Node pending = nodes_[top_++];
    Add(pending.kind, pending.size, pending.begin, end);
    back().field = pending.field;
  }

 private:
  Node* nodes_;
  uint32_t size_ = 0;
  uint32_t top_;
  bool full_ = false;
};

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_NODE_ARENA_H_
