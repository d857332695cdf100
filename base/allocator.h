// Tuning of the C library's allocator.

#ifndef TERCET_BASE_ALLOCATOR_H_
#define TERCET_BASE_ALLOCATOR_H_

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace tercet {

inline constexpr size_t kLeastMappedBlock = size_t{16} << 20;

// Keeps freed memory in the process. Messages of megabytes come and go, and faulting in fresh pages
// costs more than parsing their content.
inline void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, kLeastMappedBlock);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // Without this, freeing a large block first consolidates all the small free ones.
  mallopt(M_MXFAST, 0);
}

// Asks for huge pages for a block that is about to be filled. That is worthwhile only for a block
// large enough to have its own mapping.
inline void PreferHugePages(void* block, size_t bytes) {
  if (bytes < kLeastMappedBlock) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(block) % getpagesize();
  madvise(static_cast<char*>(block) - into_page, bytes + into_page, MADV_HUGEPAGE);
}

// Gives the whole pages of a range back to the system. They stay allocated, but lose their content.
inline void DiscardPages(const void* begin, const void* end) {
  const uintptr_t page = getpagesize();
  const char* first =
      static_cast<const char*>(begin) + (page - reinterpret_cast<uintptr_t>(begin) % page);
  const char* last = static_cast<const char*>(end) - reinterpret_cast<uintptr_t>(end) % page;
  if (first < last) madvise(const_cast<char*>(first), last - first, MADV_DONTNEED);
}

}  // namespace tercet

#endif  // TERCET_BASE_ALLOCATOR_H_
