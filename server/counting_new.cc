// Replaces the global `new` and `delete`, so that each call is charged for what it really takes.
// They only count: a failure here could leave a hash table half built. See base/checkpoint.h.

#include <malloc.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "base/allocator.h"
#include "base/checkpoint.h"

namespace {

// A large block counts half as much again. It is often an array that is about to be copied, to a
// larger one or into a reply, and that happens before the next checkpoint.
int64_t CountedSize(void* block) {
  const size_t bytes = malloc_usable_size(block) + sizeof(size_t);
  return static_cast<int64_t>(bytes < tercet::kLeastMappedBlock / 4 ? bytes : bytes + bytes / 2);
}

}  // namespace

void* operator new(size_t bytes) {
  void* const block = std::malloc(bytes > 0 ? bytes : 1);
  if (block == nullptr) throw std::bad_alloc();
  if (tercet::interruptible.check != nullptr) tercet::CountAllocation(CountedSize(block));
  return block;
}

void operator delete(void* block) noexcept {
  if (tercet::interruptible.check != nullptr && block != nullptr)
    tercet::CountAllocation(-CountedSize(block));
  std::free(block);
}

void operator delete(void* block, size_t /*bytes*/) noexcept { operator delete(block); }
